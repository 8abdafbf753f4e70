/* Arrays of numbers and of structs in device memory. docs/arrays.md has a worked example.
 *
 * An array is a matrix of one row, with a column for each element. So the functions of mat.h read, write, copy, fill
 * and release it, and formulas and primitives take an array of numbers as they take any matrix.
 *
 * It differs as a kernel's argument, where it fills one parameter: a pointer to its first element. Every launch checks
 * that the pointer has the array's type, or points to something of the element's size if either side is a struct. A
 * `void *` takes any array, and so does any pointer under CLKILN_REINTERPRET.
 *
 * Only the functions below, and clkiln_mat_view of an array, make arrays. Other matrices of one row, such as the output
 * that a formula makes, are passed with their step, offset and size.
 */
#ifndef CLKILN_ARRAY_H
#define CLKILN_ARRAY_H

#include <clkiln/mat.h>

CLKILN_BEGIN_DECLS

/* The type is one such as CLKILN_F32C1, and the length may be 0. data is copied before the call returns. If it is NULL,
 * the elements are undefined. */
CLKILN_API clkiln_mat *clkiln_array_new(clkiln_context *context, clkiln_type type, size_t length, const void *data,
                                        clkiln_error **error);
/* The same for structs of so many bytes each. The array's type is CLKILN_TYPE_NONE, and only 0 can fill it. */
CLKILN_API clkiln_mat *clkiln_array_new_structs(clkiln_context *context, size_t struct_size, size_t length,
                                                const void *data, clkiln_error **error);

/* An array that shares `length` elements of another, from the element `first` on.
 *
 * A device can point a kernel only at a multiple of CLKILN_PROPERTY_BASE_ALIGNMENT_BITS, which is typically 128 to 512
 * bytes. A slice that starts elsewhere is copied before a launch, and copied back afterwards unless its pointer is
 * const or it is CLKILN_READ_ONLY. The launch is then refused if the slice overlaps another argument and either of the
 * two may be written. After a copy back, the launch's event marks the end of that copy, and does not time the kernel.
 */
CLKILN_API clkiln_mat *clkiln_array_slice(clkiln_mat *array, size_t first, size_t length, clkiln_error **error);

/* The bytes of one element, or 0 for a matrix that is not an array. clkiln_mat_cols gives the length. */
CLKILN_API size_t clkiln_array_element_size(const clkiln_mat *array);

CLKILN_END_DECLS
#endif
