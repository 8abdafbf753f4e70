/* What handles tell about themselves, and that a second reference keeps each alive. */
#include "support/support.h"

/* Drops the handle's first reference, so that only the added one is left. */
#define SECOND_REFERENCE(type, handle)                              \
    __extension__({                                                 \
        clkiln_##type *first_ = (handle);                           \
        clkiln_##type *second_ = KEEP(clkiln_##type##_ref(first_)); \
        ck_assert(first_ &&second_ == first_);                      \
        clkiln_##type##_unref(first_);                              \
        second_;                                                    \
    })

TEST(the_library_describes_itself, "")
{
    ck_assert_str_eq(clkiln_version(), PACKAGE_VERSION);
    assert_contains(clkiln_build_information(), "version: " PACKAGE_VERSION "\n");
    assert_contains(clkiln_build_information(), text_of("\nsystem cache: %s\n", clkiln_cache_system_path()));
    ck_assert_str_eq(clkiln_status_name(CLKILN_ERROR_FORKED), "CLKILN_ERROR_FORKED");
    ck_assert_str_eq(clkiln_status_name((clkiln_status)99), "an unknown status");
    ck_assert_str_eq(clkiln_code_name(CLKILN_CODE_PORTABLE), "portable");
}

TEST(a_context_lists_its_read_only_caches, "")
{
    use_fake_driver();
    open_context(CLKILN_CONTEXT(.system_path = "/first::/second"));
    ck_assert_str_eq(clkiln_context_system_path(ctx, 1), "/second");
    ck_assert_ptr_null(clkiln_context_system_path(ctx, 2));
    unsetenv("CLKILN_SYSTEM_PATH");
    open_context(NULL);
    ck_assert_str_eq(clkiln_context_system_path(ctx, 0), clkiln_cache_system_path());
}

TEST(devices_and_their_properties, "")
{
    use_fake_driver();
    setenv("FAKE_CL_DEVICES", "cpu,old", 1);
    clkiln_device_list *list = SECOND_REFERENCE(device_list, clkiln_device_list_new(NULL, &err));
    clkiln_device *device = clkiln_device_list_get(list, 0);
    ck_assert(clkiln_device_list_platform(list, 0) == clkiln_device_platform(device) &&
              !clkiln_device_list_platform(list, 1));
    ck_assert_ptr_null(clkiln_device_unusable_reason(device));
    assert_contains(clkiln_device_unusable_reason(clkiln_device_list_get(list, 1)), "older than OpenCL 1.2");

    clkiln_property property = 0;
    for (; clkiln_property_name(property); property++) {
        bool is_text = clkiln_property_get_kind(property) == CLKILN_KIND_TEXT;
        ck_assert_msg(is_text ? !clkiln_device_number(device, property, NULL) : !clkiln_device_text(device, property),
                      "%s", clkiln_property_name(property));
    }
    ck_assert(property > CLKILN_PROPERTY_PCI_FUNCTION && !clkiln_property_get_kind(property));
    ck_assert_str_eq(clkiln_property_name(CLKILN_PROPERTY_GLOBAL_MEMORY), "global_memory");
}

TEST(sources_programs_and_kernels, "")
{
    open_context(NULL);
    clkiln_options *options = SECOND_REFERENCE(options, clkiln_options_new(&err));
    clkiln_options_define(options, "T", "int", &err);
    clkiln_program_source *source =
        SECOND_REFERENCE(program_source, clkiln_program_source_new("kernel void k(global T *a, T b) {}", &err));
    clkiln_program *program =
        SECOND_REFERENCE(program, clkiln_program_new(ctx, source, clkiln_options_text(options), &err));
    clkiln_kernel *kernel = SECOND_REFERENCE(kernel, clkiln_program_kernel_new(program, "k", &err));
    ck_assert_str_eq(clkiln_kernel_name(kernel), "k");
    ck_assert(clkiln_kernel_param_count(kernel) == 2 && clkiln_program_context(program) == ctx);
    char names[8] = "";
    clGetProgramInfo(clkiln_program_cl(program), CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);
    ck_assert_str_eq(names, "k");
}

TEST(a_flushed_queue_finishes_without_being_waited_for, "")
{
    open_context(NULL);
    clkiln_mat *mat = matrix(1, 4, CLKILN_U8C1, NULL);
    clkiln_event *made = NULL;
    clkiln_mat_write_async(queue, mat, "abcd", CLKILN_TRANSFER(.event = &made), &err);
    clkiln_event *event = SECOND_REFERENCE(event, made);
    ck_assert(clkiln_queue_flush(queue, &err) == CLKILN_OK && clkiln_queue_context(queue) == ctx);
    cl_int state = CL_QUEUED;
    for (int wait = 0; wait < 10000 && state != CL_COMPLETE; wait++, usleep(1000))
        clGetEventInfo(clkiln_event_cl(event), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    ck_assert_int_eq(state, CL_COMPLETE);
}

TEST(matrices_know_their_context_and_surroundings, "")
{
    use_fake_driver();
    clkiln_mat *parent = matrix(9, 9, CLKILN_U8C1, NULL);
    clkiln_mat *outer = KEEP(clkiln_mat_view_in_parent(parent, 1, 2, 6, 6, &err));
    clkiln_mat *inner = KEEP(clkiln_mat_view_in_parent(outer, 2, 3, 1, 1, &err));
    clkiln_mat *alone = KEEP(clkiln_mat_view(outer, 2, 3, 1, 1, &err));
    size_t x, y;
    ck_assert(clkiln_mat_surroundings(inner, &x, &y) == parent && x == 3 && y == 5);
    ck_assert(clkiln_mat_surroundings(alone, &x, &y) == alone && x == 0 && y == 0);
    ck_assert_ptr_eq(clkiln_mat_context(inner), ctx);
}

TEST(images_samplers_and_pinned_matrices, "")
{
    skip_unless(device_has(CLKILN_FEATURE_IMAGES), "the device has no images");
    open_context(NULL);
    clkiln_image *image =
        SECOND_REFERENCE(image, clkiln_image_new(ctx, CLKILN_IMAGE(.rows = 2, .cols = 3, .type = CLKILN_U8C4), &err));
    const clkiln_image_desc shape = *clkiln_image_shape(image);
    size_t width = 0;
    clGetImageInfo(clkiln_image_cl(KEEP(clkiln_image_new(ctx, &shape, &err))), CL_IMAGE_WIDTH, sizeof width, &width,
                   NULL);
    ck_assert(shape.rows == 2 && shape.type == CLKILN_U8C4 && width == 3);
    SECOND_REFERENCE(sampler, clkiln_sampler_new(ctx, NULL, &err));
    clkiln_host_mat *host =
        SECOND_REFERENCE(host_mat, clkiln_host_mat_new(ctx, CLKILN_MAT(.rows = 1, .cols = 2, .data = "ab"), &err));
    assert_bytes(clkiln_host_mat_data(host), "ab", 2);
}
