#include "linkcheck/link/linker_line.h"

#include <array>

namespace linkcheck {
namespace {

// Long options are listed without their dashes, since one or two may be used.
constexpr std::string_view kTakesValue =
    "library library-path output entry undefined soname rpath rpath-link dynamic-linker sysroot wrap defsym "
    "require-defined plugin plugin-opt script version-script dynamic-list Map just-symbols trace-symbol "
    "hash-style init fini exclude-libs export-dynamic-symbol unresolved-symbols retain-symbols-file "
    "dependency-file audit auxiliary filter Ttext Tdata Tbss Ttext-segment section-start mllvm";
constexpr std::string_view kShortWithValue = "lLoeuhmzTRyOGFfI";
/// Options that change neither which files are read nor which symbols resolve.
constexpr std::string_view kHarmless =
    "plugin-opt build-id eh-frame-hdr no-eh-frame-hdr hash-style fuse-ld Map print-* cref trace "
    "trace-symbol t v verbose stats y O G s S x X q g strip-* discard-* emit-relocs sort-common "
    "sort-section relax no-relax warn-common warn-once warn-execstack no-warn-* compress-debug-sections "
    "gdb-index icf threads no-threads thread-count color-diagnostics demangle no-demangle EL EB "
    "fix-cortex-* no-dynamic-linker no-keep-memory reduce-memory-overheads dependency-file init fini Ttext* "
    "Tdata Tbss section-start flto* fno-lto lto-* thinlto-* mllvm pack-dyn-relocs no-undefined-version "
    "undefined-version version-script exclude-libs secure-plt dynamic-list* export-dynamic-symbol "
    "Bsymbolic-functions no-fatal-warnings fatal-warnings";

struct Option {
  std::string name;
  std::string value;
  Span span;
};

class LineParser {
 public:
  explicit LineParser(const Words& arguments) : arguments_(arguments) {}

  LinkerLine parse() {
    bool has_version_script = false;
    while (next_ < arguments_.size()) {
      const Word& word = arguments_[next_++];
      if (word.text.size() < 2 || word.text[0] != '-') {
        add(LinkItem::Kind::File, word.text, word.span);
        continue;
      }
      const Option option = read_option(word);
      if (!apply_to_inputs(option) && !apply_to_symbols(option) && !apply_to_output(option) &&
          !matches_any(kHarmless, option.name)) {
        line_.unmodelled.push_back(word);
      }
      has_version_script = has_version_script || option.name == "version-script";
    }
    // In a program it may hide a symbol that one of its libraries needs.
    if (has_version_script && line_.output != LinkerLine::Output::SharedLibrary) {
      line_.unmodelled.push_back({"--version-script"});
    }
    return std::move(line_);
  }

 private:
  Option read_option(const Word& word) {
    const bool two_dashes = word.text[1] == '-';
    const std::string body = word.text.substr(two_dashes ? 2 : 1);
    const std::size_t equals = body.find('=');
    const std::string name = body.substr(0, equals);
    const bool library = !two_dashes && (body[0] == 'l' || body[0] == 'L');
    const bool long_with_value = !library && matches_any(kTakesValue, name);
    const bool short_with_value =
        library || (!two_dashes && !long_with_value && kShortWithValue.contains(body.substr(0, 1)) &&
                    !matches_any("export-dynamic end-group enable-* eh-frame-hdr emit-relocs f???*", name));
    if (short_with_value && body.size() > 1) return {body.substr(0, 1), body.substr(1), word.span};
    if (equals != std::string::npos) return {name, body.substr(equals + 1), word.span};
    if ((!long_with_value && !short_with_value) || next_ == arguments_.size()) return {name, {}, word.span};
    const Word& value = arguments_[next_++];
    return {name, value.text, value.span};
  }

  void add(LinkItem::Kind kind, const std::string& name, Span span) {
    has_input_ = has_input_ || !name.empty();
    line_.items.push_back({kind, name, span, state_});
  }

  /// Sets a flag if the option is one of `on` or `off`.
  template <typename Flag>
  static bool toggle(const Option& option, Flag& flag, std::string_view on, std::string_view off = {}) {
    const bool enable = matches_any(on, option.name);
    if (!enable && !matches_any(off, option.name)) return false;
    flag = enable;
    return true;
  }

  static bool store(const Option& option, std::string_view names, std::string& value) {
    if (!matches_any(names, option.name)) return false;
    value = option.value;
    return true;
  }

  static bool store(const Option& option, std::string_view names, Strings& values) {
    if (!matches_any(names, option.name)) return false;
    values.push_back(option.value);
    return true;
  }

  bool apply_to_inputs(const Option& option) {
    const auto is = [&](std::string_view names) { return matches_any(names, option.name); };
    if (is("l library")) {
      add(LinkItem::Kind::Library, option.value, option.span);
    } else if (is("T script")) {
      line_.items.push_back({LinkItem::Kind::File, option.value, option.span, state_, true});
    } else if (is("L library-path")) {
      line_.library_folders.push_back({option.value, option.span});
    } else if (is("( start-group ) end-group")) {
      add(is("( start-group") ? LinkItem::Kind::GroupStart : LinkItem::Kind::GroupEnd, {}, option.span);
    } else if (is("push-state")) {
      saved_states_.push_back(state_);
    } else if (is("pop-state") && !saved_states_.empty()) {
      state_ = saved_states_.back();
      saved_states_.pop_back();
    } else if (is("copy-dt-needed-entries add-needed")) {
      state_.copy_needed = true;
      line_.copy_needed_options.push_back({"--" + option.name, option.span});
    } else if (is("rpath-link")) {
      append(line_.dependency_folders, split(option.value, ':'));
    } else {
      if (is("static")) line_.static_option = {"-static", option.span};
      if (is("static Bstatic") && !has_input_) line_.static_output = true;
      return toggle(option, state_.as_needed, "as-needed", "no-as-needed") ||
             toggle(option, state_.whole_archive, "whole-archive", "no-whole-archive") ||
             toggle(option, state_.static_only, "Bstatic static dn non_shared", "Bdynamic dy call_shared") ||
             toggle(option, state_.copy_needed, {}, "no-copy-dt-needed-entries no-add-needed") ||
             toggle(option, line_.built_in_folders, {}, "nostdlib") ||
             store(option, "sysroot", line_.sysroot) || store(option, "plugin", line_.plugins);
    }
    return true;
  }

  void define_symbol(const std::string& assignment) {
    const std::size_t equals = assignment.find('=');
    line_.defined_symbols.push_back(assignment.substr(0, equals));
    const std::string expression = assignment.substr(equals + 1);
    const std::string symbol = expression.substr(0, expression.find_first_of("+-"));
    if (!std::all_of(symbol.begin(), symbol.end(), is_identifier_char)) {
      line_.unmodelled.push_back({"--defsym=" + assignment});
    } else if (!symbol.empty() && !is_digit(symbol[0])) {
      line_.aliases[line_.defined_symbols.back()] = symbol;
    }
  }

  bool apply_to_symbols(const Option& option) {
    if (option.name == "defsym") {
      define_symbol(option.value);
    } else if (option.name == "unresolved-symbols") {
      line_.objects_must_resolve = matches_any("report-all ignore-in-shared-libs", option.value);
      line_.libraries_must_resolve = matches_any("report-all ignore-in-object-files", option.value);
    } else if (option.name == "warn-unresolved-symbols") {
      line_.objects_must_resolve = line_.libraries_must_resolve = false;
    } else {
      const Option keyword{option.name == "z" ? "z-" + option.value : option.name, {}, {}};
      return store(option, "u undefined", line_.forced_symbols) ||
             store(option, "require-defined", line_.required_symbols) ||
             store(option, "wrap", line_.wrapped_symbols) || store(option, "e entry", line_.entry) ||
             toggle(keyword, line_.objects_must_resolve, "no-undefined z-defs", "z-undefs") ||
             toggle(keyword, line_.libraries_must_resolve, "no-allow-shlib-undefined",
                    "allow-shlib-undefined") ||
             toggle(keyword, line_.allow_duplicates, "allow-multiple-definition z-muldefs") ||
             toggle(keyword, line_.no_default_folders, "z-nodefaultlib") ||
             toggle(keyword, line_.fortran_common, "fortran-common", "no-fortran-common") ||
             toggle(keyword, line_.gc_sections, "gc-sections", "no-gc-sections") ||
             toggle(keyword, line_.export_dynamic, "E export-dynamic", "no-export-dynamic") ||
             toggle(keyword, line_.symbolic, "Bsymbolic") || option.name == "z";
    }
    return true;
  }

  bool apply_to_output(const Option& option) {
    using Output = LinkerLine::Output;
    constexpr std::array<std::pair<std::string_view, Output>, 4> kOutputs{
        {{"shared Bshareable", Output::SharedLibrary},
         {"pie pic-executable", Output::PieProgram},
         {"no-pie", Output::Program},
         {"r i relocatable", Output::Object}}};
    if (const auto* output =
            find_first(kOutputs, [&](const auto& entry) { return matches_any(entry.first, option.name); })) {
      line_.output = output->second;
    } else if (matches_any("rpath R", option.name)) {
      for (const std::string& folder : split(option.value, ':')) {
        line_.run_paths.push_back({folder, option.span});
      }
    } else if (const Processor* processor =
                   option.name == "m" ? processor_of_emulation(option.value) : nullptr) {
      line_.target = processor->target;
    } else {
      return store(option, "o output", line_.output_path) || store(option, "h soname", line_.soname) ||
             store(option, "I dynamic-linker", line_.interpreter) ||
             toggle(option, line_.new_dtags, "enable-new-dtags", "disable-new-dtags");
    }
    return true;
  }

  const Words& arguments_;
  std::size_t next_ = 0;
  bool has_input_ = false;
  InputState state_;
  std::vector<InputState> saved_states_;
  LinkerLine line_;
};

}  // namespace

LinkerLine LinkerLine::parse(const Words& arguments) { return LineParser(arguments).parse(); }

}  // namespace linkcheck
