from spack.package import *


class Hone(CMakePackage):
    """A JIT that specializes HIP kernels for the launches they get."""

    # Built from a checkout, with `spack dev-build`.
    has_code = False

    license("Apache-2.0 WITH LLVM-exception")

    version("main")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("cli11@2.1:", type="build")
    # The plugin runs inside this clang, and hip pins the other three to its own release.
    depends_on("hip@6.4:7.2 +rocm")
    depends_on("llvm-amdgpu")
    depends_on("comgr")
    depends_on("hsa-rocr-dev")

    def cmake_args(self):
        return [
            self.define("HONE_BUILD_TESTS", False),
            self.define("ROCM_PATH", self.spec["hip"].prefix),
            self.define("LLVM_ROOT", self.spec["llvm-amdgpu"].prefix),
        ]
