# What a site installs besides the program, and the three packages that CPack makes.
install(FILES packaging/modulefile DESTINATION share/modulefiles/hpl-doctor RENAME ${PROJECT_VERSION})

# The notices of what the static program contains come from the Debian packages that it is linked from.
set(notices share/doc/hpl-doctor/notices)
install(FILES packaging/NOTICES.md DESTINATION ${notices})
foreach(package libc6-dev llvm-22-dev libarchive-dev libsquashfuse-dev nettle-dev zlib1g-dev libzstd-dev liblzma-dev
                liblz4-dev libbz2-dev libcli11-dev nlohmann-json3-dev libtomlplusplus-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${notices} RENAME ${package}.txt OPTIONAL)
endforeach()
foreach(licence Apache-2.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${notices} OPTIONAL)
endforeach()

set(CPACK_GENERATOR TGZ DEB RPM)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME hpl-doctor-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The hpl-doctor developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Build-and-link doctor for HPL, with a GPU solver")

# The program is static. What the packages recommend is for the benchmarks that it builds.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, make, libopenblas-dev, libopenmpi-dev | libmpich-dev, openmpi-bin | mpich")

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION_SUMMARY}.")
set(CPACK_RPM_PACKAGE_AUTOREQPROV OFF)
set(CPACK_RPM_PACKAGE_RECOMMENDS "gcc-c++, make, openblas-devel, (openmpi-devel or mpich-devel)")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/share/bash-completion /usr/share/bash-completion/completions
                                                  /usr/share/man /usr/share/man/man1 /usr/share/modulefiles)
include(CPack)
