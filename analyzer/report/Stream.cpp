#include "analyzer/report/Stream.h"

#include <nlohmann/json.hpp>

namespace matlens::report {

using Json = nlohmann::ordered_json;

std::string StreamedPart::print() const {
  Json Head{{"id", Id},
            {"path", Path},
            {"build", Build},
            {"done", Done},
            {"of", Of},
            {"failed", HasFailed},
            {"messages", Messages},
            {"reads", Reads}};
  return Head.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n" +
         Report;
}

std::optional<StreamedPart> StreamedPart::parse(std::string_view Head,
                                                std::string_view Report) try {
  Json Fields = Json::parse(Head);
  return StreamedPart{
      Fields.at("id"),       Fields.at("path"),  Fields.at("build"),
      Fields.at("done"),     Fields.at("of"),    Fields.at("failed"),
      Fields.at("messages"), Fields.at("reads"), std::string(Report)};
} catch (const Json::exception &) {
  return std::nullopt;
}

} // namespace matlens::report
