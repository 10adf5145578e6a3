"""Every form of an image, as its real tool makes it, gives the folder's answer; a damaged one is refused."""
import hashlib
import json
import os
import platform
import signal
import subprocess
import tarfile
import unittest

from small_image import AS_ROOT, DOCTOR, ImageCase, needs

SQUASH = "mksquashfs root {} -quiet -no-progress -noappend"
SIF = "siftool new a.sif && siftool add --datatype 4 --parttype 2 --partfs 1 --partarch 2 a.sif a.sqsh"
OCI = "umoci init --layout oci && umoci new --image oci:app && umoci insert --rootless --image oci:app root /"


@needs("umoci", "skopeo", "mksquashfs", "siftool", "zstd")
class Formats(ImageCase):
    def make_all(self):
        self.sh(f"""tar -C root -cf a.tar . && gzip -1k a.tar && zstd -q a.tar && xz -0k a.tar
            {SQUASH.format("a.sqsh")} && {SIF}
            {SQUASH.format("lzo.sqsh")} -comp lzo -noD && {SQUASH.format("zstd.sqsh")} -comp zstd
            {OCI}
            copy="skopeo --insecure-policy copy -q oci:oci:app"
            $copy oci-archive:oci.tar && $copy docker-archive:docker.tar:app:1 && gzip -1k docker.tar
            $copy --dest-compress-format zstd --dest-compress dir:plain
            skopeo --insecure-policy copy -q dir:plain oci:zstd-oci:app""")
        return ["a.tar", "a.tar.gz", "a.tar.zst", "a.tar.xz", "a.sqsh", "lzo.sqsh", "zstd.sqsh", "a.sif",
                "oci.tar", "docker.tar", "docker.tar.gz", "oci", "zstd-oci"]

    def test_all_agree_with_the_folder(self):
        self.plant_missing_library("/usr/bin/a", "/opt/" + "é" * 80 + "/b")
        self.program("/usr/bin/cached", flags=self.library("/srv/libf.so.1"))
        self.inside("/etc/ld.so.conf").write_text("/srv\n")
        self.sh(f"{AS_ROOT}ldconfig -r root && ln root/usr/bin/a root/usr/bin/twin && mkfifo root/usr/lib/pipe.so")
        expected = self.expect(["error missing-at-load"]).json
        self.assertEqual(len(expected["findings"][0]["files"]), 4)
        for image in self.make_all():
            with self.subTest(image):
                found = self.expect(["error missing-at-load"], image=image).json
                self.assertEqual({**found, "context": []}, {**expected, "context": []})

    def test_damage_and_limits_are_refused(self):
        for image in self.make_all():
            with self.subTest(image):
                self.expect_refusal("--max-entries", image, "--max-entries=5")
                self.expect_refusal("--max-size", image, "--max-size=100KB")
                file = self.folder / image
                if file.is_dir():
                    file = max(file.glob("blobs/*/*"), key=os.path.getsize)
                whole = file.read_bytes()
                middle = len(whole) // 2
                file.chmod(0o644)
                file.write_bytes(whole[:middle])
                self.expect_refusal("cannot read", image)
                if image not in ["a.tar", "lzo.sqsh", "zstd.sqsh"]:  # These have no checksum.
                    file.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1:])
                    self.expect_refusal("cannot read", image)

    @needs("zstd")
    def test_a_checksum_far_behind_the_last_member_counts(self):
        self.sh("tar -C root --blocking-factor=40000 -cf - . | zstd -q -o a.tar.zst")
        self.expect([], image="a.tar.zst")
        file = self.folder / "a.tar.zst"
        whole = file.read_bytes()
        file.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        self.expect_refusal("cannot read", "a.tar.zst")

    def test_layers_stack_as_umoci_unpacks_them(self):
        for name in ["kept", "deleted", "hidden"]:
            self.program(f"/usr/bin/{name}", flags=f"{self.library(f'/{name}/lib{name}.so')} -Wl,-rpath,/{name}")
        self.sh(f"""{OCI}
            mkdir -p upper/deleted upper/hidden upper/kept upper/bin
            cp root/kept/libkept.so upper/kept && cp root/usr/bin/deleted upper/bin/through-link
            touch upper/deleted/.wh.libdeleted.so upper/hidden/.wh..wh..opq upper/kept/.wh..wh..opq
            tar -C upper -cf upper.tar kept/libkept.so kept/.wh..wh..opq deleted hidden bin/through-link
            touch empty.tar && umoci raw add-layer --image oci:app empty.tar
            umoci raw add-layer --image oci:app upper.tar && umoci raw unpack --rootless --image oci:app real""")
        self.assert_starts("/usr/bin/kept", "", "real")
        self.assert_fails_with("libhidden.so", "/usr/bin/hidden", "", "real")
        self.assert_fails_with("libdeleted.so", "/usr/bin/through-link", "", "real")
        faults = ["error missing-at-load"] * 2
        self.assertEqual(self.expect(faults, image="oci").findings, self.expect(faults, image="real").findings)

    def test_the_images_environment(self):
        self.program("/opt/x/app", flags=self.library("/opt/x/lib/libf.so.1"))
        self.sh(OCI + " && umoci config --image oci:app --tag set --config.env LD_LIBRARY_PATH=/opt/x/lib"
                " --config.env PATH=/opt/x")
        self.expect_refusal("--tag", "oci")
        self.expect(["error not-on-loader-path"], "--tag=app", image="oci")
        self.expect([], "--tag=set", "--require=app", image="oci")

        self.sh("""sed -i 's|"set"|"latest","io.containerd.image.name":"docker.io/library/cluster:latest"|' oci/index.json""")
        for tag in ["cluster:latest", "cluster"]:
            self.expect([], "--tag", tag, "--require=app", image="oci")

        self.inside("/etc/environment").write_text("LD_LIBRARY_PATH=/opt/x/lib\n")
        self.sh(SQUASH.format("enroot.sqsh"))
        self.expect([], image="enroot.sqsh")
        script = 'X=${X:-"/opt/x"}\nexport LD_LIBRARY_PATH="$X/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"\n'
        self.assertEqual(self.sh(script + "echo $LD_LIBRARY_PATH"), "/opt/x/lib\n")
        self.inside("/.singularity.d/env/90-environment.sh").write_text(script + f"Y=$(touch {self.folder}/ran)")
        self.sh(f"rm root/etc/environment && {SQUASH.format('a.sqsh')} && {SIF}")
        self.expect([], image="a.sif")
        self.assertFalse((self.folder / "ran").exists())

    @unittest.skipUnless(platform.machine() == "x86_64", "the index names amd64")
    @needs("powerpc64le-linux-gnu-gcc")
    def test_an_index_of_several_platforms(self):
        self.sh(OCI + " && rm -r root && umoci new --image oci:power")
        self.program("/bin/app", "int main(void) { return 0; }", "", "powerpc64le-linux-gnu-gcc")
        self.sh("umoci insert --rootless --image oci:power root / && "
                "umoci config --image oci:power --architecture ppc64le")
        top = self.folder / "oci/index.json"
        index = json.loads(top.read_text())
        for image in index["manifests"]:
            power = "power" in image.pop("annotations").values()
            image["platform"] = {"os": "linux", "architecture": "ppc64le" if power else "amd64"}
        blob = json.dumps(index).encode()
        digest = hashlib.sha256(blob).hexdigest()
        (self.folder / "oci/blobs/sha256" / digest).write_bytes(blob)
        index["manifests"] = [{"mediaType": "application/vnd.oci.image.index.v1+json", "size": len(blob),
                               "digest": "sha256:" + digest}]
        top.write_text(json.dumps(index))
        self.assertIn('"ppc64le"', self.sh("skopeo --override-arch ppc64le inspect oci:oci"))
        self.expect([], image="oci")
        self.assertIn("ld64.so.2", str(self.expect(["error missing-at-load"] * 2, "--arch=ppc64le", image="oci").json))
        self.expect_refusal("amd64.*ppc64le|ppc64le.*amd64", "oci", "--arch=aarch64")


class BadInput(ImageCase):
    def test_names_cannot_lead_outside(self):
        self.plant_missing_library("/usr/bin/a")
        outside = self.folder / "outside"
        outside.mkdir()
        with tarfile.open(self.folder / "a.tar", "w") as archive:
            archive.add(self.root, ".")
            for name, target in [("out", str(outside)), ("loop", "loop")]:
                link = tarfile.TarInfo(name)
                link.type, link.linkname = tarfile.SYMTYPE, target
                archive.addfile(link)
            for name in ["../../outside/up", f"{outside}/absolute", "out/linked", "loop/x"]:
                member = tarfile.TarInfo(name)
                member.size, member.mode = self.inside("/usr/bin/a").stat().st_size, 0o755
                with self.inside("/usr/bin/a").open("rb") as program:
                    archive.addfile(member, program)
        files = self.expect(["error missing-at-load"], image="a.tar").findings[0]["files"]
        self.assertLess({"/outside/up", f"{outside}/absolute", f"{outside}/linked"}, set(files))
        self.assertEqual(list(outside.iterdir()), [])

    def test_a_tar_cut_between_two_members(self):
        self.sh("tar -C root -cf a.tar .")
        with tarfile.open(self.folder / "a.tar") as archive:
            last = archive.getmembers()[-1].offset
        os.truncate(self.folder / "a.tar", last)
        self.expect_refusal("truncated", "a.tar")

    @needs("mksquashfs")
    def test_damaged_squashfs_tables_never_crash(self):
        self.sh("rm -r root/lib* root/usr/bin/sh")
        self.library("/usr/lib/libf.so")
        self.sh(SQUASH.format("a.sqsh") + " -noI -noD -noF")
        whole = (self.folder / "a.sqsh").read_bytes()
        end, tables = (int.from_bytes(whole[at:at + 8], "little") for at in [40, 64])
        statuses = set()
        for at in [*range(4, 96), *range(tables, end)]:
            (self.folder / "a.sqsh").write_bytes(whole[:at] + bytes([whole[at] ^ 0x5F]) + whole[at + 1:])
            statuses.add(self.doctor("image", "a.sqsh").returncode)
        self.assertLessEqual(statuses, {0, 1, 2})
        self.assertIn(2, statuses)

    def test_what_is_no_image(self):
        self.sh("mkdir empty && echo text > text && mkfifo pipe")
        for image, cause in [("empty", "no ELF"), ("text", "not a whole tar"), ("pipe", "not a regular file"),
                             ("absent", "No such file")]:
            self.expect_refusal(cause, image)
        self.sh("mkdir -p prefix/conda-meta prefix/bin && cp /bin/sh prefix/bin")
        self.expect_refusal("is a conda environment", "prefix")

    def test_an_interrupt_leaves_nothing(self):
        self.sh("truncate -s 20G root/usr/bin/sh && tar -C root --sparse -cf a.tar .")
        process = subprocess.Popen([DOCTOR, "image", "a.tar"], cwd=self.folder, env={"TMPDIR": str(self.spool)})
        while process.poll() is None and not list(self.spool.glob("*/2")):
            pass
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(list(self.spool.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
