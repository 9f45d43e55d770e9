// The pieces that the report on the screen is put together from: one for each
// file, as `matlens --stream` sends them, and one for each function that has
// been counted by itself.

#pragma once

#include "analyzer/report/Stream.h"
#include "gui/model/Run.h"

#include <mutex>

namespace matlens::gui {

/// Its report is read when a worker first needs it.
class FilePiece {
public:
  explicit FilePiece(report::StreamedPart sent) : head(std::move(sent)) {}

  const report::Report &report() const;

  const report::StreamedPart head;

private:
  mutable std::once_flag m_once;
  mutable report::Report m_report;
};

struct FunctionPiece {
  std::shared_ptr<const report::Function> function;
  /// The run that gave it.
  QStringList arguments;
  /// It has the overview's settings, and so may speak for the function there.
  bool standsInOverview = false;
  bool hasOwnSizes = false;
  /// A source has been saved since.
  bool isStale = false;
};

struct Pieces {
  /// By their paths and ids.
  std::map<std::pair<std::string, std::string>,
           std::shared_ptr<const FilePiece>>
      files;
  std::map<report::FunctionKey, FunctionPiece> functions;
};

/// It takes as long as the report is large, so it belongs on a worker.
RunPointer compose(const Pieces &pieces);

} // namespace matlens::gui
