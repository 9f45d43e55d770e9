// What the user asked for, and the command lines that answer it.

#pragma once

#include <QMap>
#include <QStringList>

namespace matlens::gui {

/// The settings that change a lowering. Empty means the program's default.
struct WhatIf {
  QString cpu;
  /// The engine's options that are given, by their names in its table. A switch
  /// has no value. Several values stand apart by spaces, as in "8x4x2
  /// amx=16x32x64"; a tile without a target is for fused tiles.
  QMap<QString, QString> options;
  /// For clang, quoted as for a shell.
  QString flags;
  QMap<QString, QString> values;
  /// These only add to the report. Advice includes the estimates.
  bool estimate = false;
  bool advise = false;

  bool operator==(const WhatIf &) const = default;
};

enum class InputKind { Code, Build, Report, Remarks };

InputKind kindOf(const QString &path);

struct Request {
  /// Absolute paths.
  QStringList inputs;
  QStringList targets{"auto", "tiles", "amx", "spirv"};
  WhatIf whatIf;

  /// Whether there is code that can be lowered again and run.
  bool hasCode() const;
  bool isSavedReport() const;
  /// What the paths in the report are relative to.
  QString root() const;

  /// Each of these gives the arguments of one run of `matlens`.
  QStringList compare(const QStringList &options = {}) const;
  QStringList verify(const QString &symbol) const;
  /// The new side is a report on standard input.
  QStringList diffFrom(const QString &baseline) const;
  /// HTML, from a report on standard input.
  QStringList page() const;
  /// \p file is where the function \p symbol is defined.
  QStringList lower(const QString &file, const QString &symbol,
                    const QString &kind) const;
};

/// Words as a POSIX shell reads them, and back.
QString joinForShell(const QStringList &words);
QStringList splitAsShell(const QString &line);

} // namespace matlens::gui
