// What matlens and matlens-vulkan say to each other. Each request gets one
// reply, whose first field is empty or says why the request failed.
//
//     Request                                     The reply goes on with
//     describe                                    the description
//     load, module, entry, subgroup size          the device's name
//     run, tag, memory, pointers in, pointers out the tag, the memory
//
// Memory is one block that starts with the argument words. A pointer in it is
// an offset from that start, and the two lists say where such pointers lie
// before and after the run.

#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace matlens::vulkan {

/// The block starts at a multiple of this on the device.
inline constexpr uint64_t BlockAlignment = 256;

// The files in a folder of sessions.
inline constexpr const char *DeviceFile = "device.txt";
inline constexpr const char *RequestsSuffix = ".requests";
inline constexpr const char *RepliesSuffix = ".replies";

using Message = std::vector<std::string>;

struct CloseFile {
  void operator()(std::FILE *Stream) const { std::fclose(Stream); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

inline bool send(std::FILE *To, const Message &Fields) {
  auto Put = [&](uint32_t Number) {
    std::fwrite(&Number, sizeof(Number), 1, To);
  };
  Put(Fields.size());
  for (const std::string &Field : Fields) {
    Put(Field.size());
    std::fwrite(Field.data(), 1, Field.size(), To);
  }
  return std::fflush(To) == 0 && !std::ferror(To);
}

/// Nothing at the end of the stream, or if what follows is no message.
inline std::optional<Message> receive(std::FILE *From) {
  uint32_t Number = 0;
  auto Get = [&](uint32_t Most) {
    return std::fread(&Number, sizeof(Number), 1, From) == 1 && Number <= Most;
  };
  if (!Get(8) || Number == 0)
    return std::nullopt;
  Message Fields(Number);
  for (std::string &Field : Fields) {
    if (!Get(1 << 30))
      return std::nullopt;
    Field.resize(Number);
    if (std::fread(Field.data(), 1, Number, From) != Number)
      return std::nullopt;
  }
  return Fields;
}

} // namespace matlens::vulkan
