#include "source/syntax.h"

bool kiln_find_type(kiln_bytes name, kiln_c_type *type)
{
    kiln_bytes scalar_name = name;
    while (scalar_name.size && name.data[scalar_name.size - 1] >= '0' && name.data[scalar_name.size - 1] <= '9')
        scalar_name.size--;
    const kiln_bytes lanes = {name.data + scalar_name.size, name.size - scalar_name.size};
    if (!scalar_name.size || (lanes.size && !kiln_is_one_of(lanes, " 2 3 4 8 16 ")))
        return false;
    for (kiln_scalar scalar = KILN_UCHAR; scalar < KILN_SCALAR_END; scalar++) {
        if (*name.data == *kiln_scalars[scalar].name && kiln_bytes_are(scalar_name, kiln_scalars[scalar].name)) {
            *type = (kiln_c_type){scalar, .lanes = (uint8_t)(lanes.size == 2 ? 16
                                                             : lanes.size    ? *lanes.data - '0'
                                                                             : 0)};
            return true;
        }
    }
    bool is_bool = kiln_bytes_are(name, "bool"),
         ends_in_t = name.size > 2 && !memcmp(name.data + name.size - 2, "_t", 2);
    *type = (kiln_c_type){is_bool ? KILN_INT : KILN_NOT_SCALAR, .is_bool = is_bool,
                          .is_image = ends_in_t && kiln_is_one_of(name, " image1d_* image2d_* image3d_* "),
                          .is_size = ends_in_t && kiln_is_one_of(name, " size_t ptrdiff_t intptr_t uintptr_t ")};
    return is_bool || type->is_image || type->is_size || kiln_is_one_of(name, " void sampler_t event_t ");
}
