/* What is particular to the FFT: its programs come from VkFFT, and some sizes fill tables once. */
#include "support/picture.h"

#include <locale.h>

#ifdef HAVE_VKFFT
TEST(the_fft_is_cached_and_leaves_the_locale_alone, "plain")
{
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "de_DE.UTF-8"));
    for (int process = 0; process < 2; process++) {
        open_context(NULL);
        clkiln_mat *spectrum = NULL;
        clkiln_fft(queue, matrix(1, 3, CLKILN_F32C1, (float[]){0, 2, 0}), &spectrum, &err);
        ck_assert_float_eq_tol(((float *)pixels_of(KEEP(spectrum)))[3], -sqrtf(3), 1e-6);
        ck_assert_uint_eq(COUNTED(COMPILES), process ? 0 : 2);
        ck_assert_str_eq(text_of("%.1f", 0.5), "0,5");
    }
}

static clkiln_status ignore_program(void *user, const clkiln_precompile_desc *program, clkiln_error **error)
{
    return CLKILN_OK;
}

TEST(the_tables_of_a_prime_length_are_filled_once_and_not_by_precompiling, "")
{
    enum {
        LENGTH = 167
    };
    float impulse[LENGTH] = {0, 1};
    clkiln_mat *in = matrix(1, LENGTH, CLKILN_F32C1, impulse), *spectrum = matrix(1, LENGTH, CLKILN_F32C2, NULL);
    clkiln_op_run(queue, clkiln_op_find("fft", &err),
                  CLKILN_OP(.inputs = &in, .input_count = 1, .outputs = &spectrum, .output_count = 1,
                            .prepare = CLKILN_PREPARATION(.precompile = ignore_program)),
                  &err);
    for (int round = 0; round < 2; round++) {
        clkiln_fft(queue, in, &spectrum, &err);
        const float *values = pixels_of(spectrum);
        for (size_t k = 0; k < LENGTH; k++) {
            ck_assert_double_eq_tol(values[2 * k], cos(2 * M_PI * (double)k / LENGTH), 1e-4);
            ck_assert_double_eq_tol(values[2 * k + 1], -sin(2 * M_PI * (double)k / LENGTH), 1e-4);
        }
    }
}
#else
TEST(the_fft_says_that_it_was_not_built, "")
{
    clkiln_mat *spectrum = NULL, *in = matrix(1, 3, CLKILN_F32C1, NULL);
    clkiln_fft(queue, in, &spectrum, &err);
    assert_error(CLKILN_ERROR_UNSUPPORTED, "not built", "libvkfft-dev");
    ck_assert_ptr_null(spectrum);
}
#endif
