"""y += a * x through ctypes, with nothing but the standard library. Prints "2.5 15".

It takes the library's path, if the loader would not find it. A descriptor may end after the last field that is used:
struct_size says so, and the rest have their defaults. clkiln_launch is an inline function in C, so this calls the
exported clkiln_launch_sized, which also takes the size of an argument.
"""

import sys
from ctypes import (CDLL, POINTER, Structure, Union, byref, c_char_p, c_double, c_float, c_size_t, c_uint32, c_void_p,
                    cast, sizeof)

TEXT = b"""#include <clkiln/mat.clh>
kernel void axpy(MAT_IN(T, x), MAT_INOUT(T, y), float a) {
    int c = get_global_id(0), r = get_global_id(1);
    if (c < y_cols && r < y_rows) AT(y, r, c) += a * AT(x, r, c);
}"""
F32C1 = 8 + 256
ARG_MAT, ARG_REAL = 1, 4


class MatDesc(Structure):
    _fields_ = [("struct_size", c_size_t), ("rows", c_size_t), ("cols", c_size_t), ("slices", c_size_t),
                ("type", c_uint32), ("step", c_size_t), ("slice_step", c_size_t), ("offset", c_size_t),
                ("data", c_void_p)]


class Value(Union):
    _fields_ = [("mat", c_void_p), ("real", c_double)]


class Arg(Structure):
    _fields_ = [("kind", c_uint32), ("flags", c_uint32), ("value", Value), ("size", c_size_t), ("wscale", c_uint32),
                ("iwscale", c_uint32)]


class LaunchDesc(Structure):
    _fields_ = [("struct_size", c_size_t), ("args", POINTER(Arg)), ("arg_count", c_size_t), ("over", c_void_p)]


library = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libclkiln.so.1")
library.clkiln_error_message.restype = c_char_p


def get(name: str, *args: object) -> c_void_p:
    """Without a restype, ctypes would cut a pointer to 32 bits."""
    function = getattr(library, f"clkiln_{name}")
    function.restype = c_void_p
    return c_void_p(function(*args))


def call(name: str, *args: object) -> c_void_p:
    """For a function that can fail."""
    error = c_void_p()
    result = get(name, *args, byref(error))
    if error:
        message = library.clkiln_error_message(error).decode(errors="replace")
        library.clkiln_error_free(error)
        raise RuntimeError(message)
    return result


def main() -> None:
    xs, ys = (c_float * 6)(1, 2, 3, 4, 5, 6), (c_float * 6)()
    context = call("context_new", None)
    queue = get("context_queue", context)
    source = call("program_source_new", TEXT)
    axpy = call("kernel_new", context, b"axpy", source, b"-D T=float")
    x, y = (call("mat_new", context, byref(MatDesc(sizeof(MatDesc), 2, 3, type=F32C1, data=cast(values, c_void_p))))
            for values in (xs, ys))

    args = (Arg * 3)(Arg(ARG_MAT, value=Value(mat=x)), Arg(ARG_MAT, value=Value(mat=y)),
                     Arg(ARG_REAL, value=Value(real=2.5)))
    call("launch_sized", queue, axpy, byref(LaunchDesc(sizeof(LaunchDesc), args, len(args), y)), c_size_t(sizeof(Arg)))
    call("mat_read", queue, y, ys, c_size_t(0))
    print(f"{ys[0]:g} {ys[5]:g}")

    for kind, handle in ("mat", x), ("mat", y), ("kernel", axpy), ("program_source", source), ("context", context):
        getattr(library, f"clkiln_{kind}_unref")(handle)


main()
