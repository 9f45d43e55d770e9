#include "lowering/gpu/vulkan/Assembler.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;

namespace matlens::spirv {

static constexpr uint32_t Magic = 0x07230203, Version = 0x00010600;

static std::vector<uint32_t> keyOf(Word Op, Id Type, const Operands &Rest) {
  std::vector<uint32_t> Key{Op.Value, uint32_t(Type)};
  for (const Operand &One : Rest)
    append_range(Key, One.Words);
  return Key;
}

Operand::Operand(Id Value)
    : Words{uint32_t(Value)}, Text("%" + std::to_string(uint32_t(Value))) {}

Operand Operand::string(StringRef Text) {
  Operand Out(std::vector<uint32_t>(Text.size() / 4 + 1), "\"");
  for (auto [At, Byte] : enumerate(Text.bytes())) {
    Out.Words[At / 4] |= uint32_t{Byte} << At % 4 * 8;
    if (Byte == '"' || Byte == '\\')
      Out.Text += '\\';
    Out.Text += char(Byte);
  }
  Out.Text += '"';
  return Out;
}

Id Assembler::add(Section To, Word Op, Id Type, Id Result,
                  const Operands &Rest) {
  auto &[Words, Text] = Sections[To];
  size_t Start = Words.size();
  Words.push_back(Op.Value);
  for (Id Own : {Type, Result})
    if (Own != Id::None)
      Words.push_back(uint32_t(Own));
  std::string Name = Result == Id::None ? "" : Operand(Result).Text + " = ";
  Text.append(10 - std::min<size_t>(Name.size(), 10), ' ');
  Text += Name.append(Op.Name);
  if (Type != Id::None)
    Text += " " + Operand(Type).Text;
  for (const Operand &One : Rest) {
    append_range(Words, One.Words);
    Text += " " + One.Text;
  }
  Words[Start] |= (Words.size() - Start) << 16;
  Text += '\n';
  return Result;
}

Id Assembler::declare(Word Op, Id Type, const Operands &Rest) {
  Id &Result = Known[keyOf(Op, Type, Rest)];
  if (Result == Id::None)
    Result = add(Globals, Op, Type, fresh(), Rest);
  return Result;
}

void Assembler::addOnce(Section To, Word Op, const Operands &Rest) {
  if (Known.try_emplace(keyOf(Op, Id::None, Rest)).second)
    add(To, Op, Rest);
}

void Assembler::endFunction() {
  add(Body, op::FunctionEnd);
  Code Done = std::exchange(Sections[Body], {});
  append_range(Sections[Functions].Words, Done.Words);
  Sections[Functions].Text += Done.Text;
}

std::string Assembler::binary() const {
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  support::endian::Writer Out(OS, endianness::little);
  // The header ends with the generator, the bound on ids and a reserved word.
  Out.write(ArrayRef<uint32_t>{Magic, Version, 0, LastId + 1, 0});
  for (const Code &Part : Sections)
    Out.write(ArrayRef(Part.Words));
  return Bytes;
}

std::string Assembler::text() const {
  std::string Text = "; SPIR-V\n; Version: 1.6\n";
  for (const Code &Part : Sections)
    Text += Part.Text;
  return Text;
}

} // namespace matlens::spirv
