// The rules. Each is defined in the file of rules/checks/ that has its name.
#pragma once

#include <array>
#include <string_view>

namespace rules {

/// A rule's name is a promise to users, who write it in waivers. The other texts are what `explain` prints.
struct Rule {
  enum class Symbols { Related, Undefined };

  std::string_view name;
  std::string_view fault;
  std::string_view cause;
  std::string_view remedy;
  std::string_view wrong_remedy;       ///< What people often try.
  Symbols symbols = Symbols::Related;  ///< What the symbols of its findings are.
};

extern const Rule kArchMismatch;
extern const Rule kBlasIntegerWidth;
extern const Rule kCompileError;
extern const Rule kCudaCompatForced;
extern const Rule kCudaDriverTooOld;
extern const Rule kCudaStubAtRuntime;
extern const Rule kDamagedFile;
extern const Rule kDependencyNotFound;
extern const Rule kDlopenMissing;
extern const Rule kDuplicateSymbol;
extern const Rule kFlagUnsupported;
extern const Rule kGpuArchMismatch;
extern const Rule kGpuBypassed;
extern const Rule kGpuUnavailable;
extern const Rule kHardwareError;
extern const Rule kHplDat;
extern const Rule kIgnoredSetting;
extern const Rule kInvalidResult;
extern const Rule kLaunchRefused;
extern const Rule kLibraryNotFound;
extern const Rule kLinkOrder;
extern const Rule kMakeFails;
extern const Rule kMakeUsage;
extern const Rule kMalformedArgument;
extern const Rule kMissingAtLoad;
extern const Rule kMissingDeviceLink;
extern const Rule kMissingLibrary;
extern const Rule kMissingObject;
extern const Rule kMixedMpi;
extern const Rule kMixedOpenmp;
extern const Rule kMpiLauncherMismatch;
extern const Rule kMpiNotGpuAware;
extern const Rule kMpiTransport;
extern const Rule kNodeUnreachable;
extern const Rule kNotOnLoaderPath;
extern const Rule kNotPic;
extern const Rule kOutOfMemory;
extern const Rule kPathMissing;
extern const Rule kPermissionDenied;
extern const Rule kRemovedCudaApi;
extern const Rule kRemovedMpiApi;
extern const Rule kResidualFailed;
extern const Rule kResourceLimit;
extern const Rule kSlowBlas;
extern const Rule kSonameMismatch;
extern const Rule kSourceFault;
extern const Rule kStaleBuild;
extern const Rule kStaleLoaderCache;
extern const Rule kStaleSoname;
extern const Rule kStrayCharacter;
extern const Rule kSymbolMangling;
extern const Rule kSymbolVersion;
extern const Rule kSysrootEscape;
extern const Rule kToolMissing;
extern const Rule kTopdirWrong;
extern const Rule kUnsafeFpFlags;
extern const Rule kUnusedWaiver;
extern const Rule kVersionSkew;
extern const Rule kWrongElfClass;
extern const Rule kWrongMachine;
extern const Rule kWrongProcessor;

inline constexpr std::array kRules{
    &kArchMismatch,     &kBlasIntegerWidth,  &kCompileError,        &kCudaCompatForced,
    &kCudaDriverTooOld, &kCudaStubAtRuntime, &kDamagedFile,         &kDependencyNotFound,
    &kDlopenMissing,    &kDuplicateSymbol,   &kFlagUnsupported,     &kGpuArchMismatch,
    &kGpuBypassed,      &kGpuUnavailable,    &kHardwareError,       &kHplDat,
    &kIgnoredSetting,   &kInvalidResult,     &kLaunchRefused,       &kLibraryNotFound,
    &kLinkOrder,        &kMakeFails,         &kMakeUsage,           &kMalformedArgument,
    &kMissingAtLoad,    &kMissingDeviceLink, &kMissingLibrary,      &kMissingObject,
    &kMixedMpi,         &kMixedOpenmp,       &kMpiLauncherMismatch, &kMpiNotGpuAware,
    &kMpiTransport,     &kNodeUnreachable,   &kNotOnLoaderPath,     &kNotPic,
    &kOutOfMemory,      &kPathMissing,       &kPermissionDenied,    &kRemovedCudaApi,
    &kRemovedMpiApi,    &kResidualFailed,    &kResourceLimit,       &kSlowBlas,
    &kSonameMismatch,   &kSourceFault,       &kStaleBuild,          &kStaleLoaderCache,
    &kStaleSoname,      &kStrayCharacter,    &kSymbolMangling,      &kSymbolVersion,
    &kSysrootEscape,    &kToolMissing,       &kTopdirWrong,         &kUnsafeFpFlags,
    &kUnusedWaiver,     &kVersionSkew,       &kWrongElfClass,       &kWrongMachine,
    &kWrongProcessor,
};

/// Null if no rule has this name.
const Rule* rule_named(std::string_view name);

}  // namespace rules
