// What the user asked for, and the command lines that answer it.

#pragma once

#include "analyzer/report/Report.h"

#include <QMap>
#include <QStringList>

namespace matlens::gui {

/// By the name that `--set` takes.
using Sizes = QMap<QString, QString>;

/// The settings that change a lowering. Empty means the program's default.
struct WhatIf {
  QString cpu;
  /// The other settings that are given, by their names. A switch has no value.
  /// Several values stand apart by spaces, as in "8x4x2 amx=16x32x64"; a tile
  /// without a target is for fused tiles.
  QMap<QString, QString> options;
  /// For clang, quoted as for a shell.
  QString flags;
  /// They come from a file, and so may not load code.
  bool flagsAreForeign = false;
  QString profile;
  /// For all functions that have such a name.
  Sizes values;
  /// It only adds to the report.
  bool advise = false;

  bool operator==(const WhatIf &) const = default;
};

/// The settings that a report or a baseline has recorded.
WhatIf whatIfOf(const report::Settings &recorded, const QString &root);

enum class InputKind { Code, Build, Report, Remarks };

InputKind kindOf(const QString &path);

/// One function, and the input that it was found in.
struct Subject {
  QString input;
  const report::Function &function;
};

struct Request {
  /// Absolute paths.
  QStringList inputs;
  /// The folder of the compile database that `matlens` has found for them.
  QString build;
  /// The overview has these two, and those of a baseline.
  static inline const QStringList usualTargets{"as-built", "auto"};
  QStringList overviewTargets = usualTargets;
  WhatIf forAll;

  /// These are for the selected function only.
  QStringList targets = usualTargets;
  WhatIf whatIf;
  /// By symbol.
  QMap<QString, Sizes> sizes;

  /// Whether there is code that can be lowered again and run.
  bool hasCode() const;
  bool isSavedReport() const;
  /// What the paths in the report are relative to.
  QString root() const;

  /// Each of these gives the arguments of one run of `matlens`.
  QStringList overview(const QStringList &options = {}) const;
  QStringList compare(const Subject &of, const QStringList &options = {}) const;
  /// `verify` or `bench`, for these lowerings.
  QStringList run(const QString &command, const Subject &of,
                  const std::vector<const report::Lowering *> &some) const;
  QStringList lower(const Subject &of, const report::Lowering &lowering,
                    const QString &kind) const;
  /// HTML, from a report on standard input.
  QStringList page() const;
};

/// Words as a POSIX shell reads them, and back.
QString joinForShell(const QStringList &words);
QStringList splitAsShell(const QString &line);

} // namespace matlens::gui
