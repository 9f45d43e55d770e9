#include "analyzer/support/Names.h"

#include <array>

namespace matlens {

/// The brackets and spaces in an operator's name are part of that name.
static size_t lengthOfOperator(std::string_view Rest) {
  if (Rest.starts_with("()"))
    return 2;
  if (Rest.starts_with(' '))
    return 1;
  if (!Rest.starts_with('<'))
    return std::min(Rest.find_first_not_of("-=>"), Rest.size());
  for (std::string_view Sign : std::array{"<=>", "<<=", "<<", "<="})
    if (Rest.starts_with(Sign))
      return Sign.size();
  return 1;
}

std::string withoutTypes(std::string_view Name) {
  std::string Plain, BeforeParameters;
  unsigned Depth = 0;
  while (!Name.empty()) {
    char Next = Name[0];
    Name.remove_prefix(1);
    if (Next == '(' && Depth == 0)
      BeforeParameters = Plain;
    if (Next == '<' || Next == '(')
      ++Depth;
    else if (Depth > 0)
      Depth -= Next == '>' || Next == ')';
    else if (Next == ' ')
      Plain.clear(); // That was the type of the result.
    else if (Plain += Next;
             Plain == "operator" || Plain.ends_with("::operator")) {
      size_t Length = lengthOfOperator(Name);
      Plain += Name.substr(0, Length);
      Name.remove_prefix(Length);
    }
    if (Depth == 0 && Next == ')' && !BeforeParameters.empty() &&
        Name.find_first_of("(:") == Name.npos)
      return BeforeParameters;
  }
  return Plain;
}

std::string withoutScopes(std::string_view Name) {
  std::string Plain = withoutTypes(Name);
  size_t Colons = Plain.rfind("::");
  return Colons == Plain.npos ? Plain : Plain.substr(Colons + 2);
}

} // namespace matlens
