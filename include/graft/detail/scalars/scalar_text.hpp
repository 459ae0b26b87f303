// The text of Dual and Ensemble.
#pragma once

#include <istream>
#include <ostream>
#include <sstream>

namespace graft::scalars {

// write(stream) in out's format, but as one field of out's width.
template <class Write>
std::ostream &write_field(std::ostream &out, Write write) {
  std::ostringstream text;
  text.copyfmt(out);
  text.width(0);
  write(text);
  return out << text.str();
}

template <class Entry>
void write_list(std::ostream &out, char open, char close, int size, Entry entry) {
  out << open;
  for (int k = 0; k < size; ++k)
    out << (k > 0 ? ", " : "") << entry(k);
  out << close;
}

// Takes the mark if it comes next on this line.
inline bool read_mark(std::istream &in, char mark) {
  while (in.good() && (in.peek() == ' ' || in.peek() == '\t'))
    in.ignore();
  return in.good() && in.peek() == mark && in.ignore();
}

// After the opening mark. add(entry) says whether there was room.
template <class T, class Add>
void read_list(std::istream &in, char close, Add add) {
  if (read_mark(in, close))
    return;
  bool is_good = true;
  do {
    T entry{};
    is_good = in >> entry && add(entry);
  } while (is_good && read_mark(in, ','));
  if (!is_good || !read_mark(in, close))
    in.setstate(std::ios::failbit);
}

} // namespace graft::scalars
