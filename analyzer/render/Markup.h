// Users' text inside HTML and XML.

#pragma once

#include <string>

namespace matlens {

/// One line, for an element or an attribute.
std::string escapeMarkup(std::string_view Text);
/// Keeps the line breaks.
std::string escapeMarkupLines(std::string_view Text);

} // namespace matlens
