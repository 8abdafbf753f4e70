/* Intel's two runtimes, for CPUs and for GPUs. The binaries of both hold machine code. */
#include "device/disassembler.h"
#include "device/driver.h"
#include "device/elf.h"

/* Queries of a kernel that older Khronos headers lack. */
enum {
    QUERY_SPILL_BYTES = 0x4109, /* CL_KERNEL_SPILL_MEM_SIZE_INTEL */
    QUERY_REGISTERS = 0x425B,   /* CL_KERNEL_REGISTER_COUNT_INTEL */
};

/* The CPU runtime answers the first query too, but always with 0. */
static void read_resources(const kiln_inspected *kernel, int64_t *resources)
{
    const clkiln_device *device = kernel->device;
    cl_ulong bytes = 0;
    cl_uint registers = 0;
    if (device->type == CLKILN_DEVICE_CPU)
        return;
    if (clGetKernelWorkGroupInfo(kernel->id, device->id, QUERY_SPILL_BYTES, sizeof bytes, &bytes, NULL) == CL_SUCCESS)
        resources[CLKILN_RESOURCE_SPILLS] = (int64_t)bytes;
    if (clGetKernelWorkGroupInfo(kernel->id, device->id, QUERY_REGISTERS, sizeof registers, &registers, NULL) ==
        CL_SUCCESS)
        resources[CLKILN_RESOURCE_REGISTERS] = registers;
}

/* The CPU runtime's binary has an ordinary object file in one of its sections. */
static clkiln_status write_assembly(const kiln_inspected *kernel, kiln_buffer *text, clkiln_error **error)
{
    kiln_bytes object = kiln_elf_section(kernel->code, ".ocl.obj");
    return object.size ? kiln_disassemble(&kiln_objdump, object, kernel->name, text, error) : CLKILN_OK;
}

static const char *const environment[] = {
    KILN_COMMON_ENVIRONMENT,
    /* The CPU runtime's. Its other variables set threads, memory sizes and logging. */
    "CL_CONFIG_CPU_EXPENSIVE_MEM_OPT",
    "CL_CONFIG_CPU_FORCE_MAX_WORK_GROUP_SIZE",
    "CL_CONFIG_CPU_FORCE_PRIVATE_MEM_SIZE",
    "CL_CONFIG_CPU_O0_VECTORIZATION",
    "CL_CONFIG_CPU_REQD_SUB_GROUP_SIZE",
    "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR",
    "CL_CONFIG_CPU_STREAMING_ALWAYS",
    "CL_CONFIG_CPU_SUB_GROUP_CONSTRUCTION",
    "CL_CONFIG_LLVM_OPTIONS",
    "CL_CONFIG_LTO_PM",
    "CL_CONFIG_REPLACE_IR_*",
    "CL_CONFIG_USE_FAST_RELAXED_MATH",
    "CL_CONFIG_USE_VTUNE",
    /* The GPU runtime's, and those of its compiler. The first turns on the debugging settings that follow it. */
    "NEOReadDebugKeys",
    "DisableForceToStateless",
    "DisableStatelessToStatefulOptimization",
    "EnableStatelessToStatefulBufferOffsetOpt",
    "ForceDefaultGrfCompilationMode",
    "ForceLargeGrfCompilationMode",
    "InjectApiBuildOptions",
    "InjectInternalBuildOptions",
    "NEO_FP64_EMULATION",
    "IGC_*",
    NULL,
};

static const char *const log_noise[] = {
    "Compilation started",
    "Compilation done",
    "Compilation failed",
    "Linking started",
    "Linking done",
    "Device build started",
    "Device build done",
    "Options used by backend compiler:*",
    "remark: *",
    "Kernel [\"<]*[\">] was *vectorized*",
    "Done.",
    NULL,
};

const kiln_driver kiln_intel_driver = {
    .platform = "Intel(R) OpenCL",
    .environment = environment,
    .had_unkeyed_settings = true,
    .log_noise = log_noise,
    .cache_sees_headers_since = 1, /* with an #include, it goes by what the front end made */
    .gives_native_code = true,
    .read_resources = read_resources,
    .write_assembly = write_assembly,
};
