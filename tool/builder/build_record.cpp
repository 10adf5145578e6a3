// The record is a list of entries. Each has a kind, a name and a value, and each of those ends with a NUL,
// since paths and make files may hold any other byte.
#include "tool/builder/build_record.h"

#include <filesystem>

#include "linkcheck/support/path.h"
#include "tool/files/user_files.h"

namespace tool {
namespace {

namespace fs = std::filesystem;

std::string record_file(const BuildFolder& folder) { return folder.bin_folder() + "/.hpl-doctor-record"; }

BuildRecord parse_record(const std::string& text) {
  BuildRecord record;
  const Strings fields = split(text, '\0');
  for (std::size_t at = 0; at + 3 < fields.size(); at += 3) {
    const std::string& kind = fields[at];
    const std::string& name = fields[at + 1];
    const std::string& value = fields[at + 2];
    if (kind == "installed") record.installed.push_back(name);
    if (kind == "checksum") record.checksums.push_back(value);
    if (kind == "stack") record.stack[name] = value;
    if (kind == "make-file") record.request.files.push_back({name, name, value});
    if (kind == "option") record.request.options.push_back(value);
    if (kind == "fingerprint") record.fingerprint = value;
    if (kind == "read") record.files_read.insert(name);
    if (kind == "state") record.state_of_files_read = value;
  }
  return record;
}

}  // namespace

BuildRecord BuildRecord::load(const BuildFolder& folder) {
  return fs::exists(record_file(folder)) ? parse_record(read_file(record_file(folder))) : BuildRecord();
}

void BuildRecord::save(const BuildFolder& folder) const {
  std::string text;
  const auto add = [&](std::string_view kind, std::string_view name, std::string_view value) {
    for (const std::string_view field : {kind, name, value}) text.append(field).push_back('\0');
  };
  for (const std::string& name : installed) add("installed", name, "");
  for (const std::string& checksum : checksums) add("checksum", "", checksum);
  for (const auto& [role, what] : stack) add("stack", role, what);
  for (const SourceFile& file : request.files) add("make-file", file.path, file.text);
  for (const std::string& option : request.options) add("option", "", option);
  add("fingerprint", "", fingerprint);
  for (const std::string& path : files_read) add("read", path, "");
  add("state", "", state_of_files_read);
  write_file(record_file(folder), text);
}

}  // namespace tool
