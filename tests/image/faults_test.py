"""Faults planted in a root folder, and what really happens in a chroot."""
import os
import shutil
import unittest

from small_image import AS_ROOT, DEFINES_F, ImageCase, needs

EMPTY_MAIN = "int main(void) { return 0; }"
CROSS_COMPILER = "powerpc64le-linux-gnu-gcc"


class Programs(ImageCase):
    def test_one_missing_library_is_one_finding(self):
        self.plant_missing_library("/usr/bin/a", "/opt/b")
        self.assert_fails_with("libgone.so.1: cannot open", "/opt/b")
        report = self.expect(["error missing-at-load"])
        self.assertEqual(report.findings[0]["files"], ["libgone.so.1", "/opt/b", "/usr/bin/a"])
        self.expect([], "--provided", "libgone.so*")
        self.expect([], "--provided", "/usr/lib/libgone*")
        self.expect(["error missing-at-load"], "--provided", "/opt/site/*")
        self.expect([], "--skip", "/opt", "--skip", "*/a")

    def test_the_images_own_cache_is_used(self):
        self.program("/usr/bin/app", flags=self.library("/srv/deep/libf.so.1"))
        self.expect(["error not-on-loader-path"])
        self.inside("/etc/ld.so.conf").write_text("/srv/deep\n")
        self.assert_fails_with("libf.so.1: cannot open", "/usr/bin/app")
        self.expect(["error stale-loader-cache"])
        self.sh(AS_ROOT + "ldconfig -r root")
        self.assert_starts("/usr/bin/app")
        self.expect([])

    def test_symbols_and_versions(self):
        (self.folder / "map").write_text("V2 { global: f; };")
        self.program("/usr/bin/app", flags=self.library("/usr/lib/libf.so.1", flags="-Wl,--version-script=map"))
        self.library("/usr/lib/libf.so.1", "int g;", "-Wl,--version-script=map")
        self.assert_fails_with("undefined symbol: f", "/usr/bin/app")
        self.assertEqual(self.expect(["error missing-at-load"]).findings[0]["symbols"], ["f"])
        (self.folder / "map").write_text("V1 { global: f; };")
        self.library("/usr/lib/libf.so.1", flags="-Wl,--version-script=map")
        self.assert_fails_with("`V2' not found", "/usr/bin/app")
        self.expect(["error symbol-version"])

    def test_links_resolve_inside_the_image(self):
        library = self.library("/usr/lib/libf.so.1")
        self.program("/usr/bin/app", flags=library)
        outside = shutil.move(library, self.folder)
        for target in [outside, "../../../libf.so.1", "libf.so.1"]:
            library.symlink_to(target)
            self.assert_fails_with("libf.so.1", "/usr/bin/app")
            self.expect(["error damaged-file"])
            library.unlink()
        library.symlink_to(outside)
        shutil.copy(outside, self.inside("/srv/libf.so.1"))
        self.assertIn("make that link lead to /srv/libf.so.1", str(self.expect(["error damaged-file"]).json))
        shutil.copy(outside, self.inside(outside))
        self.assert_starts("/usr/bin/app")
        self.expect([])

    def test_a_library_that_only_root_can_read(self):
        library = self.library("/usr/lib/site/libf.so.1")
        self.program("/usr/bin/app", flags=f"{library} -Wl,-rpath,/usr/lib/site")
        for closed, mode in [(library, 0o600), (library.parent, 0o700)]:
            self.expect([], "--require", "app")
            closed.chmod(mode)
            if not AS_ROOT:
                self.assert_fails_with("libf.so.1: cannot open", "/usr/bin/app", "", "--userspec=65534 root")
            self.sh("tar -C root -cf root.tar .")
            for image in ["root", "root.tar"]:
                report = self.expect(["error permission-denied"], "--require", "app", image=image)
                self.assertEqual(report.findings[0]["files"][0], "/" + str(closed.relative_to(self.root)))
            self.inside("/usr/bin/app").chmod(0o700)
            self.expect([])
            self.sh("chmod -R a+rX root")

    def test_a_script_has_windows_line_ends(self):
        script = self.inside("/usr/bin/job")
        for first_line in [b"#!/bin/sh", b"#!/bin/sh -e"]:
            script.write_bytes(first_line + b"\nexit\n")
            script.chmod(0o755)
            self.assert_starts("/usr/bin/job")
            self.expect([], "--require", "job")
            script.write_bytes(first_line + b"\r\nexit\r\n")
            self.assertNotEqual(self.start("/usr/bin/job").returncode, 0)
            self.expect(["error stray-character"], "--require", "job")

    def test_a_fifo_is_never_opened_and_kernel_folders_are_skipped(self):
        self.plant_missing_library("/proc/a", "/sys/a", "/dev/a")
        os.mkfifo(self.inside("/usr/lib/libgone.so.1"))
        os.mkfifo(self.inside("/etc/ld.so.cache"))
        self.expect([])
        self.inside("/dev/a").rename(self.inside("/usr/bin/a"))
        self.expect(["error damaged-file"])

    def test_advice_is_for_the_images_system(self):
        self.program("/usr/bin/app", flags=self.library("/usr/lib/libopenblasp.so.0"))
        self.inside("/usr/lib/os-release").write_text('ID="rocky"\nID_LIKE="rhel"\nVERSION_ID="9.4"\n')
        self.sh("ln -s ../usr/lib/os-release root/etc && rm root/usr/lib/libopenblasp.so.0 && tar -C root -cf a.tar .")
        self.assertIn("dnf install 'libopenblasp.so.0()", str(self.expect(["error missing-at-load"], image="a.tar").json))

    @needs("musl-gcc")
    def test_musl_has_its_own_list_of_folders(self):
        compiler = "REALGCC=/usr/bin/gcc musl-gcc"
        library = self.program("/srv/libf.so", DEFINES_F, "-shared -fPIC -Wl,-soname,libf.so", compiler)
        self.program("/usr/bin/app", flags=library, compiler=compiler)
        self.program("/usr/lib/plugin.so", 'int puts(const char*); int g(void) { return puts(""); }', "-shared -fPIC",
                     compiler)
        self.sh("cp /lib/ld-musl-*.so.1 root/lib && echo /srv > root/etc/ld.so.conf")
        self.assert_fails_with("libf.so", "/usr/bin/app")
        self.expect(["error not-on-loader-path"])
        self.sh("echo /srv > root/etc/ld-musl-$(uname -m).path && tar -C root -cf a.tar .")
        self.assert_starts("/usr/bin/app")
        self.expect([], image="a.tar")

    def test_a_truncated_program(self):
        os.truncate(self.program("/usr/bin/app", EMPTY_MAIN), 2000)
        self.assertNotEqual(self.start("/usr/bin/app").returncode, 0)
        self.expect(["error damaged-file"])

    @needs(CROSS_COMPILER)
    def test_another_processor(self):
        self.program("/usr/lib/firmware/blob", EMPTY_MAIN, "-static", CROSS_COMPILER)
        self.program("/usr/cross/libf.so", DEFINES_F, "-shared", CROSS_COMPILER)
        self.expect([])
        self.assertIn("/usr/bin/sh", self.expect(["error wrong-machine"], "--arch=ppc64le").findings[0]["files"])
        self.program("/opt/app", EMPTY_MAIN, "", CROSS_COMPILER)
        self.assertEqual(self.expect(["error wrong-machine"]).findings[0]["files"], ["/opt/app"])


class Plugins(ImageCase):
    def test_what_is_no_fault(self):
        self.library("/usr/lib/host/plugin.so", "int from_host(void); int f(void) { return from_host(); }")
        inner = self.library("/opt/wheel/libs/libinner.so")
        outer = self.library("/opt/wheel/libs/libouter.so", "int f(void); int g(void) { return f(); }", inner)
        self.library("/opt/wheel/module/m.so", "int g(void); int h(void) { return g(); }",
                     f"{outer} -Wl,--disable-new-dtags,-rpath,'$ORIGIN/../libs'")
        self.library("/opt/java/lib/libawt.so", "int f(void); int g(void) { return f(); }",
                     self.library("/opt/java/lib/server/libjvm.so"))
        self.library("/opt/another-java/lib/server/libjvm.so")
        self.plant_missing_library("/opt/conda/pkgs/app-1.0/bin/app")
        self.inside("/opt/conda/pkgs/app-1.0/info/repodata_record.json").touch()
        self.sh("objcopy --only-keep-debug root/usr/bin/sh root/usr/lib/sh.debug")
        self.assertEqual(self.expect([]).findings, [])

    def test_a_plugin_that_cannot_load_is_a_warning_unless_required(self):
        gone = self.library("/usr/lib/libgone.so.1")
        self.library("/usr/lib/plugin.so", "int f(void); int g(void) { return f(); }", gone)
        gone.unlink()
        self.expect(["warning missing-at-load"])
        self.expect(["error missing-at-load"], "--require=/usr/lib/plugin.so")
        self.inside("/usr/lib/plugin.so").rename(self.inside("/usr/lib/ucx/libuct_optional.so"))
        self.assertEqual([finding["severity"] for finding in self.expect([]).findings], ["note"])


class Site(ImageCase):
    def test_variables_for_all_and_for_each_stack(self):
        self.program("/opt/a/app", flags=self.library("/opt/a/lib/libx.so.1"))
        self.program("/opt/b/app", "int g(void); int main(void) { return g(); }",
                     self.library("/opt/b/lib/libx.so.1", "int g(void) { return 0; }"))
        self.assert_starts("/opt/a/app", "LD_LIBRARY_PATH=/opt/a/lib")
        self.assert_fails_with("undefined symbol: g", "/opt/b/app", "LD_LIBRARY_PATH=/opt/a/lib")
        self.expect(["error missing-at-load"], "--env=LD_LIBRARY_PATH=/opt/a/lib")
        (self.folder / ".hpl-doctor.toml").write_text(
            '[[environment]]\npath = "/opt/b/*"\nset = { LD_LIBRARY_PATH = "/opt/b/lib:$LD_LIBRARY_PATH" }')
        self.expect([], "--env=LD_LIBRARY_PATH=/opt/a/lib")

    def test_binds(self):
        library = self.library("/usr/lib/libf.so.1")
        self.program("/usr/bin/app", flags=f"{library} -Wl,-rpath,/site/fabric/lib")
        self.sh(f"mkdir site && mv {library} site && ln -s /usr/lib root/alias")
        self.expect([], "--bind=site:/site/fabric/lib")
        self.expect([], "--bind=site/libf.so.1:/alias/libf.so.1:ro")
        self.expect(["error missing-at-load"], "--bind=site:/elsewhere")
        self.expect_refusal("nowhere does not exist", "root", "--bind=nowhere:/site")

    def test_required_programs(self):
        for name, text in [("good", "#!/bin/sh\n"), ("bad", "#!/bin/python9\n")]:
            self.inside("/usr/bin/" + name).write_text(text)
            self.inside("/usr/bin/" + name).chmod(0o755)
        self.program("/usr/bin/plain", EMPTY_MAIN).chmod(0o644)
        self.assert_starts("/bin/good")
        self.expect([], "--require=/bin/sh", "--require=good")
        for name, cause in [("/bin/bad", "python9"), ("/bin/plain", "not executable"), ("xhpl", "not on PATH")]:
            self.assertNotEqual(self.start(name).returncode, 0)
            self.assertIn(cause, self.expect(["error missing-at-load"], "--require", name).findings[0]["message"])

    @needs("mpicc.mpich", "mpirun.mpich", "mpirun.openmpi")
    def test_the_launcher_against_the_programs_mpi(self):
        self.sh("mpicc.mpich -x c - -o app", "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }")
        self.install(self.folder / "app", "/usr/bin/app")
        self.install(shutil.which("mpirun.openmpi"), "/usr/bin/mpirun")
        self.assertRegex(self.expect(["error mpi-launcher-mismatch"]).json["mpi"][0], "^MPICH in /")
        self.expect([], "--provided=srun")
        self.install(shutil.which("mpirun.mpich"), "/usr/bin/mpirun")
        self.assertIn("hydra_pmi_proxy", self.expect(["error mpi-launcher-mismatch"]).findings[0]["message"])
        self.install(shutil.which("hydra_pmi_proxy"), "/usr/bin/hydra_pmi_proxy")
        self.expect([])


@needs("nvcc")
class Cuda(ImageCase):
    def test_gpu_and_driver(self):
        (self.folder / "k.cu").write_text("__global__ void k() {}\nint main() { k<<<1, 1>>>(); }")
        toolkit = os.path.dirname(os.path.realpath(shutil.which("nvcc"))) + "/.."
        self.sh(f"nvcc -gencode=arch=compute_80,code=sm_80 -cudart=shared -Xlinker -rpath={toolkit}/lib64 k.cu")
        self.install(self.folder / "a.out", "/usr/bin/app")
        shutil.copy("/etc/ld.so.cache", self.inside("/etc/ld.so.cache"))  # It may be what leads to libstdc++.
        self.inside(toolkit + "/.keep").touch()
        self.assertTrue(self.expect([], "--gpu=sm_80", "--gpu=sm_86", "--driver=999").json["cuda"])
        self.expect(["error gpu-arch-mismatch"], "--gpu=sm_80", "--gpu=sm_90")
        self.expect(["error cuda-driver-too-old"], "--gpu=sm_80", "--driver=418.39")

    def test_code_for_particular_gpus_and_dense_code(self):
        for name in ["general", "special"]:
            (self.folder / f"{name}.cu").write_text(f"__global__ void {name}() {{}}")
        self.sh("""compile="nvcc -c -Xcompiler -fPIC,-fno-exceptions -gencode=arch=compute"
            ${compile}_80,code=compute_80 --compress-mode=size general.cu; ${compile}_90a,code=sm_90a special.cu""")
        self.library("/usr/lib/special.so", flags="special.o")
        self.expect(["error gpu-arch-mismatch"], "--gpu=sm_80")
        self.library("/usr/lib/special.so", flags="special.o general.o")
        self.expect([], "--gpu=sm_80")
        self.assertIn("compressed", str(self.expect(["error gpu-arch-mismatch"], "--gpu=sm_80", "--driver=535").json))

    @needs("mksquashfs")
    def test_the_container_runtime_enables_compat(self):
        self.program("/usr/bin/app", flags=self.library("/usr/lib/libcudart.so.13"))
        self.library("/usr/local/cuda/compat/libcuda.so.580.95", r"""int cuInit(int flags) { return flags; }
            char code[1 << 22] = {1};
            __attribute__((section(".note.cuda.fwd_compatibility"))) char note[] = "{\"driver\":[535,570,580]}";""")
        self.sh("ln -s libcuda.so.580.95 root/usr/local/cuda/compat/libcuda.so.1 && mksquashfs root a.sqsh -quiet -noD")
        self.expect([], "--driver=535.104", image="a.sqsh")
        self.expect(["error cuda-driver-too-old"], "--driver=550.54", image="a.sqsh")
        self.expect(["error cuda-driver-too-old"], "--driver=535.104")
        self.expect(["error cuda-compat-forced", "error cuda-driver-too-old"], "--driver=390",
                    "--env=LD_LIBRARY_PATH=/usr/local/cuda/compat")

    def test_a_stub_or_compat_driver_counts_only_on_a_run_path(self):
        driver = self.library("/cuda/compat/libcuda.so.1", "int cuInit(int flags) { return flags; }\n"
                              "char code[1 << 22] = {1};")
        driver.rename(driver.with_name("libcuda.so.535.1"))
        driver.symlink_to("libcuda.so.535.1")
        self.library("/cuda/stubs/libcuda.so.1", "int cuInit(int flags) { return 34; }")
        self.expect([], "--driver=580")
        self.expect(["error cuda-stub-at-runtime"], "--env=LD_LIBRARY_PATH=/cuda/stubs")
        self.expect(["error cuda-compat-forced"], "--env=LD_LIBRARY_PATH=/cuda/compat", "--driver=580")
        self.expect([], "--env=LD_LIBRARY_PATH=/cuda/compat", "--driver=470")
        self.program("/usr/bin/app", "int cuInit(int); int main(void) { return cuInit(0); }", driver)
        self.expect([])
        self.assertEqual(self.start("/usr/bin/app", "LD_LIBRARY_PATH=/cuda/stubs").returncode, 34)
        self.expect(["error cuda-stub-at-runtime"], "--env=LD_LIBRARY_PATH=/cuda/stubs")


if __name__ == "__main__":
    unittest.main()
