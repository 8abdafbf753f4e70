/* PoCL compiles a kernel again for each work-group, at its first launch, into a cache folder of its own. A binary is an
 * archive of what that folder held when the program object first gave one, so a ready binary takes a new object. */
#include "device/disassembler.h"
#include "device/driver.h"
#include "device/pocl-archive.h"
#include "device/pocl-cache.h"

#include <stdio.h>
#include <stdlib.h>

#define SPECIALIZE "POCL_BINARY_SPECIALIZE_WG"
#define LIBRARY ".so"

typedef struct form_name {
    char text[96];
} form_name;

static form_name form_of(const kiln_shape *shape)
{
    form_name form;
    snprintf(form.text, sizeof form.text, "%zu-%zu-%zu%s%s", shape->local[0], shape->local[1], shape->local[2],
             shape->has_offset ? "" : "-goffs0", shape->is_large ? "" : "-smallgrid");
    return form;
}

static bool holds(kiln_bytes code, const kiln_kernel_shape *shape)
{
    char part[sizeof(form_name) + 2];
    snprintf(part, sizeof part, "/%s/", form_of(&shape->shape).text);
    return kiln_pocl_archive_holds(code, shape->kernel, part);
}

/* The list applies to every kernel. PoCL skips a form if one that would serve is loaded in the process, so the most
 * particular come first, and the form for large grids is left to a process that has not made the one for small. */
static char *list_forms(const kiln_finishing *job)
{
    kiln_buffer list = {0};
    kiln_buffer_puts(&list, ",");
    for (uint32_t rank = 0; rank < 4; rank++) {
        for (size_t i = 0; i < job->shape_count; i++) {
            const kiln_shape *shape = &job->shapes[i].shape;
            char item[sizeof(form_name) + 2];
            snprintf(item, sizeof item, ",%s,", form_of(shape).text);
            if (2 * shape->has_offset + shape->is_large == rank && !strstr(kiln_buffer_text(&list), item))
                kiln_buffer_puts(&list, item + 1);
        }
    }
    return kiln_buffer_take(&list);
}

/* PoCL keeps the first list that it reads for as long as the process lives. The session is that list. */
static clkiln_status build_with_forms(kiln_finishing *job, clkiln_error **error)
{
    const char *setting = getenv(SPECIALIZE);
    char *before = strdup(setting ? setting : ""), *forms = list_forms(job);
    clkiln_status status = CLKILN_OK;
    if (forms && !*job->session)
        *job->session = strdup(forms);
    if (forms && *job->session && strcmp(*job->session, forms) != 0) {
        job->is_deferred = true;
    } else if (before && forms && *job->session && setenv(SPECIALIZE, forms + 1, 1) == 0) {
        status = job->build_again(job, error);
        setenv(SPECIALIZE, before, 1);
    } else {
        status = KILN_FAIL_MEMORY(error);
    }
    free(before);
    free(forms);
    return status;
}

static clkiln_status finish(kiln_finishing *job, clkiln_error **error)
{
    /* With its cache off, PoCL gives each program object a folder of its own, so a new one has no launch's form. */
    const char *caches = getenv("POCL_KERNEL_CACHE");
    job->is_deferred = !job->shape_count && caches && *caches != '1';
    if (job->is_deferred)
        return CLKILN_OK;
    clkiln_status status = job->shape_count ? build_with_forms(job, error) : job->build_again(job, error);
    /* Loading writes and syncs every file. PoCL adds a form for any work-group to each kernel, yet would rather compile
     * than run it, unless that variable says otherwise. */
    if (status == CLKILN_OK && !job->is_deferred && !getenv("POCL_WORK_GROUP_SPECIALIZATION"))
        kiln_pocl_archive_drop(&job->finished, KILN_POCL_ANY_GROUP);
    return status;
}

/* Each binary that PoCL makes has the form for any work-group, so one that lacks it has come from a ready entry. */
static bool is_finished(kiln_bytes code)
{
    return kiln_pocl_archive_folder(code).size &&
           !memmem(code.data, code.size, KILN_POCL_ANY_GROUP, strlen(KILN_POCL_ANY_GROUP));
}

static bool has_device_fence(const clkiln_device *device)
{
    return device->type == CLKILN_DEVICE_CPU;
}

/* Its answer for private memory is the same for every kernel, and versions 5 and 6 do not count local memory. */
static void read_resources(const kiln_inspected *kernel, int64_t *resources)
{
    const char *version = clkiln_device_text(kernel->device, CLKILN_PROPERTY_DRIVER_VERSION);
    long major = version ? strtol(version, NULL, 10) : 0;
    resources[CLKILN_RESOURCE_PRIVATE_MEMORY] = CLKILN_RESOURCE_UNKNOWN;
    if ((major == 5 || major == 6) && !resources[CLKILN_RESOURCE_LOCAL_MEMORY])
        resources[CLKILN_RESOURCE_LOCAL_MEMORY] = CLKILN_RESOURCE_UNKNOWN;
}

/* A kernel has a shared library for each form, at /KERNEL/FORM/KERNEL.so. */
static clkiln_status write_forms(kiln_bytes name, kiln_bytes files, kiln_buffer *text, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    for (kiln_bytes path, content, form; status == CLKILN_OK && kiln_pocl_files_next(&files, &path, &content);) {
        if (!kiln_bytes_start_with(content, "\177ELF") || !memmem(path.data, path.size, LIBRARY, strlen(LIBRARY)))
            continue;
        for (int part = 0; part < 3; part++)
            kiln_bytes_split(&path, '/', &form);
        kiln_buffer_printf(text, "%s# %.*s, for ", text->size ? "\n" : "", KILN_SHOW(name));
        if (kiln_bytes_start_with(form, "0-"))
            kiln_buffer_puts(text, "any work-group\n");
        else
            kiln_buffer_printf(text, "the work-group %.*s\n", KILN_SHOW(form));
        status = kiln_disassemble(&kiln_objdump, content, NULL, text, error);
    }
    return status;
}

static clkiln_status write_assembly(const kiln_inspected *kernel, kiln_buffer *text, clkiln_error **error)
{
    clkiln_status status = CLKILN_OK;
    kiln_bytes name, files;
    for (size_t i = 0; status == CLKILN_OK && kiln_pocl_archive_kernel(kernel->code, i, &name, &files); i++) {
        if (kernel->name && !kiln_bytes_are(name, kernel->name))
            continue;
        /* An entry that is ready to launch has no code for a kernel that has not been launched. */
        if (!kiln_pocl_files_count(files, LIBRARY)) {
            kiln_buffer_free(text);
            break;
        }
        status = write_forms(name, files, text, error);
    }
    return status;
}

static const char *const environment[] = {
    "POCL_BITCODE_FINALIZER",
    "POCL_EXTRA_BUILD_FLAGS",
    "POCL_FORCE_PARALLEL_OUTER_LOOP",
    "POCL_FULL_REPLICATION_THRESHOLD",
    "POCL_IGNORE_CL_STD",
    "POCL_KERNELLIB_NAME",
    "POCL_LLVM_ALWAYS_INLINE",
    "POCL_LLVM_CPU_NAME",
    "POCL_PREGION_VALUE_REMAT",
    "POCL_VECTORIZER_FORCE_VECTOR_WIDTH",
    "POCL_VECTORIZER_PREFER_VECTOR_WIDTH",
    "POCL_WILOOPS_MAX_UNROLL_COUNT",
    "POCL_WORK_GROUP_METHOD",
    "POCL_WORK_GROUP_SPECIALIZATION",
    "POCL_CUDA_GPU_ARCH",
    "POCL_CUDA_TOOLKIT_PATH",
    "POCL_LEVEL0_JIT",
    "POCL_TCECC_EXTRA_FLAGS",
    NULL,
};

const kiln_driver kiln_pocl_driver = {
    .platform = "Portable Computing Language",
    .environment = environment,
    .appended_options = {"POCL_EXTRA_BUILD_FLAGS"},
    .absence_hint = "it needs a cache folder of its own, so set POCL_CACHE_DIR to one that can be written",
    .cache_sees_headers_since = 1, /* it goes by the preprocessed text */
    .is_quick_unoptimised = true,
    .reloads_past_barriers = true, /* seen in 7.1 */
    .shares_work_group_limit = true,
    .is_finished = is_finished,
    .finish = finish,
    .end_session = free,
    .holds = holds,
    .large_grid = 65535,
    .collect = kiln_pocl_cache_collect,
    .has_device_fence = has_device_fence,
    .read_resources = read_resources,
    .write_assembly = write_assembly,
};
