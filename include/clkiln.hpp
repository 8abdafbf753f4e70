// clkiln for C++17: handles that release themselves, errors as exceptions, and a variadic launch. The C headers say
// what each call does. A handle converts to its C pointer, so every other function is one clkiln::call away:
//
//   clkiln::call(clkiln_mat_copy, queue, from, to);
//   clkiln::Image image(clkiln::call(clkiln_image_new_from_mat, queue, mat, false));
#ifndef CLKILN_HPP
#define CLKILN_HPP

#include <array>
#include <clkiln.h>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace clkiln
{

// what() is the message.
class Error : public std::runtime_error
{
public:
    explicit Error(std::shared_ptr<clkiln_error> error)
        : std::runtime_error(clkiln_error_message(error.get())), error_(std::move(error))
    {
    }

    clkiln_status status() const noexcept
    {
        return clkiln_error_status(error_.get());
    }
    int driver_code() const noexcept
    {
        return clkiln_error_driver_code(error_.get());
    }
    const char *driver_name() const noexcept
    {
        return clkiln_error_driver_name(error_.get());
    }
    const char *build_log() const noexcept
    {
        return clkiln_error_build_log(error_.get());
    }

private:
    std::shared_ptr<clkiln_error> error_;
};

// Calls a C function with all its arguments but the last, and throws if it gives an error.
template <class Function, class... Args> auto call(Function function, Args &&...args)
{
    clkiln_error *error = nullptr;
    auto result = function(std::forward<Args>(args)..., &error);
    if (error)
        throw Error({error, clkiln_error_free});
    return result;
}

// Makes a descriptor that has its struct_size, and the default in every other field.
template <class Desc> Desc desc() noexcept
{
    Desc made{};
    made.struct_size = sizeof made;
    return made;
}

// Copies share the object, as those of a cv::Mat do.
template <class T, T *(*ref)(T *), void (*unref)(T *)> class Handle
{
public:
    Handle() noexcept = default;
    // Takes over the reference that a _new or _ref function gave.
    explicit Handle(T *owned) noexcept : object_(owned)
    {
    }
    Handle(const Handle &other) noexcept : object_(ref(other.object_))
    {
    }
    Handle(Handle &&other) noexcept : object_(other.release())
    {
    }
    ~Handle()
    {
        unref(object_);
    }

    Handle &operator=(Handle other) noexcept
    {
        std::swap(object_, other.object_);
        return *this;
    }

    operator T *() const noexcept
    {
        return object_;
    }
    T *get() const noexcept
    {
        return object_;
    }
    T *release() noexcept
    {
        return std::exchange(object_, nullptr);
    }
    // For a primitive's output, which is made if the handle is empty.
    T **slot() noexcept
    {
        return &object_;
    }
    T *const *slot() const noexcept
    {
        return &object_;
    }

private:
    T *object_ = nullptr;
};

#define CLKILN_HANDLE_(name) Handle<clkiln_##name, clkiln_##name##_ref, clkiln_##name##_unref>

using Device = CLKILN_HANDLE_(device);
using DeviceList = CLKILN_HANDLE_(device_list);
using Event = CLKILN_HANDLE_(event);
using HostMat = CLKILN_HANDLE_(host_mat);
using Image = CLKILN_HANDLE_(image);
using Options = CLKILN_HANDLE_(options);
using Program = CLKILN_HANDLE_(program);
using Rig = CLKILN_HANDLE_(rig);
using Sampler = CLKILN_HANDLE_(sampler);
using Search = CLKILN_HANDLE_(search);
using Space = CLKILN_HANDLE_(space);

class Mat : public CLKILN_HANDLE_(mat)
{
public:
    using Handle::Handle;
    Mat(clkiln_context *context, const clkiln_mat_desc &shape) : Handle(call(clkiln_mat_new, context, &shape))
    {
    }
    Mat(clkiln_context *context, size_t rows, size_t cols, clkiln_type type, const void *data = nullptr,
        size_t step = 0)
        : Mat(context, shape(rows, cols, type, data, step))
    {
    }

    // Over the caller's memory, which must outlive it; see clkiln/host.h.
    static Mat wrap(clkiln_context *context, size_t rows, size_t cols, clkiln_type type, void *data, size_t step = 0)
    {
        const clkiln_mat_desc layout = shape(rows, cols, type, nullptr, step);
        return Mat(call(clkiln_mat_wrap, context, data, &layout));
    }

    // These go to a kernel as a pointer alone; see clkiln/array.h.
    static Mat array(clkiln_context *context, clkiln_type type, size_t length, const void *data = nullptr)
    {
        return Mat(call(clkiln_array_new, context, type, length, data));
    }
    template <class Struct> static Mat structs(clkiln_context *context, size_t length, const Struct *data = nullptr)
    {
        static_assert(std::is_trivially_copyable_v<Struct>, "a kernel gets only the bytes");
        return Mat(call(clkiln_array_new_structs, context, sizeof(Struct), length, data));
    }
    Mat slice(size_t first, size_t length) const
    {
        return Mat(call(clkiln_array_slice, get(), first, length));
    }

    Mat view(size_t x, size_t y, size_t cols, size_t rows) const
    {
        return Mat(call(clkiln_mat_view, get(), x, y, cols, rows));
    }
    size_t rows() const noexcept
    {
        return clkiln_mat_rows(get());
    }
    size_t cols() const noexcept
    {
        return clkiln_mat_cols(get());
    }
    size_t step() const noexcept
    {
        return clkiln_mat_step(get());
    }
    size_t offset() const noexcept
    {
        return clkiln_mat_offset(get());
    }
    clkiln_type type() const noexcept
    {
        return clkiln_mat_type(get());
    }

private:
    static clkiln_mat_desc shape(size_t rows, size_t cols, clkiln_type type, const void *data, size_t step) noexcept
    {
        auto made = desc<clkiln_mat_desc>();
        made.rows = rows, made.cols = cols, made.type = type, made.step = step, made.data = data;
        return made;
    }
};

class ProgramSource : public CLKILN_HANDLE_(program_source)
{
public:
    using Handle::Handle;
    explicit ProgramSource(const std::string &text) : Handle(call(clkiln_program_source_new, text.c_str()))
    {
    }
    static ProgramSource from_file(const std::string &path)
    {
        return ProgramSource(call(clkiln_program_source_new_file, path.c_str()));
    }
};

// What a launch takes as an argument: these, and what the clkiln_arg_ functions give.
inline clkiln_arg arg(clkiln_arg given) noexcept
{
    return given;
}
inline clkiln_arg arg(clkiln_mat *mat) noexcept
{
    return clkiln_arg_mat(mat, CLKILN_READ_WRITE);
}
inline clkiln_arg arg(clkiln_image *image) noexcept
{
    return clkiln_arg_image(image);
}
inline clkiln_arg arg(clkiln_sampler *sampler) noexcept
{
    return clkiln_arg_sampler(sampler);
}
inline clkiln_arg arg(std::nullptr_t) noexcept
{
    return clkiln_arg_null();
}
template <size_t count> clkiln_arg arg(const std::array<double, count> &lanes) noexcept
{
    return clkiln_arg_vector(lanes.data(), count);
}

template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0> clkiln_arg arg(Number number) noexcept
{
    if constexpr (std::is_floating_point_v<Number>)
        return clkiln_arg_real(static_cast<double>(number));
    else if constexpr (std::is_signed_v<Number>)
        return clkiln_arg_int(number);
    else
        return clkiln_arg_uint(number);
}

// A struct, by value.
template <class Struct> clkiln_arg bytes(const Struct &value) noexcept
{
    static_assert(std::is_trivially_copyable_v<Struct>, "a kernel gets only the bytes");
    return clkiln_arg_bytes(&value, sizeof value);
}

// A launch's descriptor without its arguments: over(mat).with_per_item(1, 4), or global(1024).with_local(64).
struct Grid : clkiln_launch_desc {
    Grid with_local(size_t x, size_t y = 0, size_t z = 0) const noexcept
    {
        return with(&Grid::local, x, y, z);
    }
    Grid with_per_item(size_t x, size_t y = 0, size_t z = 0) const noexcept
    {
        return with(&Grid::per_item, x, y, z);
    }

    Grid with(size_t (clkiln_launch_desc::*field)[3], size_t x, size_t y, size_t z) const noexcept
    {
        Grid grid = *this;
        (grid.*field)[0] = x, (grid.*field)[1] = y, (grid.*field)[2] = z;
        return grid;
    }
};

inline Grid over(clkiln_mat *mat) noexcept
{
    Grid grid = desc<Grid>();
    grid.over = mat;
    return grid;
}

inline Grid at_least(size_t x, size_t y = 0, size_t z = 0) noexcept
{
    return desc<Grid>().with(&Grid::at_least, x, y, z);
}

inline Grid global(size_t x, size_t y = 0, size_t z = 0) noexcept
{
    return desc<Grid>().with(&Grid::global, x, y, z);
}

class Kernel : public CLKILN_HANDLE_(kernel)
{
public:
    using Handle::Handle;
    Kernel(clkiln_context *context, const std::string &name, clkiln_program_source *source,
           const std::string &options = "")
        : Handle(call(clkiln_kernel_new, context, name.c_str(), source, options.c_str()))
    {
    }

    // Without arguments, it uses those that were given to set().
    template <class... Args> void launch(clkiln_queue *queue, clkiln_launch_desc grid, const Args &...args) const
    {
        const std::array<clkiln_arg, sizeof...(Args)> list = {arg(args)...};
        grid.args = list.data(), grid.arg_count = list.size();
        call(clkiln_launch, queue, get(), &grid);
    }

    // Returns the index of the next parameter.
    template <class Arg> int set(int index, const Arg &value)
    {
        const clkiln_arg given = arg(value);
        return call(clkiln_kernel_set, get(), index, &given);
    }
};

// A formula's operands; see clkiln/skeleton.h. Each refers to its matrix or value until the end of the statement.
inline clkiln_operand in(const char *name, const Mat &mat, clkiln_role role = CLKILN_ROLE_IN) noexcept
{
    return {name, role, 0, const_cast<clkiln_mat **>(mat.slot()), nullptr, 0};
}

inline clkiln_operand out(const char *name, Mat &mat, uint32_t type = 0) noexcept
{
    return {name, CLKILN_ROLE_OUT, type, mat.slot(), nullptr, 0};
}

inline clkiln_operand scalar(const char *name, const double &value, clkiln_depth depth = clkiln_depth{}) noexcept
{
    return {name, CLKILN_ROLE_SCALAR, depth, nullptr, &value, 1};
}

// A 64-bit integer stays exact, where a double would round it.
template <class Integer, std::enable_if_t<std::is_integral_v<Integer> && sizeof(Integer) == 8, int> = 0>
clkiln_operand scalar(const char *name, const Integer &value, clkiln_depth depth = clkiln_depth{}) noexcept
{
    const uint32_t type = depth | CLKILN_VALUES_ARE(std::is_signed_v<Integer> ? CLKILN_S64 : CLKILN_U64);
    return {name, CLKILN_ROLE_SCALAR, type, nullptr, reinterpret_cast<const double *>(&value), 1};
}

// Changes to one run of a graph; see clkiln/graph.h. Each refers to its value until the end of the statement.
inline clkiln_swap replace(clkiln_mat *from, clkiln_mat *to) noexcept
{
    clkiln_swap change{};
    change.from = from, change.to = to;
    return change;
}

inline clkiln_swap set(size_t step, const char *name, const std::initializer_list<double> &values) noexcept
{
    clkiln_swap change{};
    change.step = step, change.name = name, change.values = values.begin(), change.value_count = values.size();
    return change;
}

inline clkiln_swap set(size_t step, const char *name, const double &value) noexcept
{
    clkiln_swap change = set(step, name, std::initializer_list<double>{});
    change.values = &value, change.value_count = 1;
    return change;
}

inline clkiln_swap set(size_t step, const char *name, const clkiln_arg &value) noexcept
{
    clkiln_swap change = set(step, name, std::initializer_list<double>{});
    change.values = nullptr, change.arg = &value;
    return change;
}

class Graph : public CLKILN_HANDLE_(graph)
{
public:
    using Handle::Handle;

    void run(clkiln_queue *queue, std::initializer_list<clkiln_swap> swaps = {}) const
    {
        auto settings = desc<clkiln_run_desc>();
        settings.swaps = swaps.begin(), settings.swap_count = swaps.size();
        call(clkiln_graph_run, queue, get(), &settings);
    }
    size_t count(clkiln_graph_counter counter) const noexcept
    {
        return clkiln_graph_count(get(), counter);
    }
    std::string explain(clkiln_graph_format format = CLKILN_GRAPH_TEXT) const
    {
        return std::unique_ptr<char, void (*)(void *)>(call(clkiln_graph_explain, get(), format), clkiln_free).get();
    }
};

// While it lives, this thread's calls on the queue are recorded. If it is destroyed before end(), as when a call
// throws, the recording is discarded and the queue works as before.
//
//   clkiln::Recording recording(queue);
//   clkiln::Mat edges = queue.apply(clkiln_absdiff, frame, queue.apply(clkiln_mirror, frame));
//   clkiln::Graph graph = recording.end({edges});
class Recording
{
public:
    explicit Recording(clkiln_queue *queue) : queue_(clkiln_queue_ref(queue))
    {
        call(clkiln_graph_begin, queue);
    }
    Recording(const Recording &) = delete;
    Recording &operator=(const Recording &) = delete;
    ~Recording()
    {
        if (!queue_)
            return;
        // Given an error, the call ends the recording and builds nothing.
        clkiln_error *error = nullptr;
        clkiln_error_set(CLKILN_ERROR_INVALID, "the recording was discarded", &error);
        clkiln_graph_end(queue_, nullptr, &error);
        clkiln_error_free(error);
    }

    // The number of the last call that was recorded, for set().
    size_t last_step() const noexcept
    {
        return clkiln_graph_last_step(queue_);
    }

    // Takes the intermediates to keep. The recording ends even if this throws.
    Graph end(std::initializer_list<clkiln_mat *> keep = {}, clkiln_graph_desc settings = desc<clkiln_graph_desc>())
    {
        if (keep.size())
            settings.keep = keep.begin(), settings.keep_count = keep.size();
        const auto queue = std::move(queue_);
        return Graph(call(clkiln_graph_end, queue.get(), &settings));
    }

private:
    CLKILN_HANDLE_(queue) queue_;
};

class Queue : public CLKILN_HANDLE_(queue)
{
public:
    using Handle::Handle;
    explicit Queue(clkiln_context *context, const clkiln_queue_desc *settings = nullptr)
        : Handle(call(clkiln_queue_new, context, settings))
    {
    }

    void finish() const
    {
        call(clkiln_queue_finish, get());
    }
    Event mark() const
    {
        return Event(call(clkiln_queue_mark, get()));
    }
    void read(clkiln_mat *mat, void *data, size_t step = 0) const
    {
        call(clkiln_mat_read, get(), mat, data, step);
    }
    void write(clkiln_mat *mat, const void *data, size_t step = 0) const
    {
        call(clkiln_mat_write, get(), mat, data, step);
    }

    // Runs a primitive whose last matrix is its output, and returns that: queue.apply(clkiln_absdiff, a, b).
    template <class Primitive, class... Args> Mat apply(Primitive primitive, Args &&...args) const
    {
        Mat made;
        call(primitive, get(), std::forward<Args>(args)..., made.slot());
        return made;
    }

    void map(const char *code, std::initializer_list<clkiln_operand> operands) const
    {
        auto formula = desc<clkiln_map_desc>();
        formula.code = code, formula.operands = operands.begin(), formula.operand_count = operands.size();
        call(clkiln_map, get(), &formula);
    }
};

class Context : public CLKILN_HANDLE_(context)
{
public:
    using Handle::Handle;
    explicit Context(const clkiln_context_desc &settings = desc<clkiln_context_desc>())
        : Handle(call(clkiln_context_new, &settings))
    {
    }

    Queue queue() const noexcept
    {
        return Queue(clkiln_queue_ref(clkiln_context_queue(get())));
    }
    Device device() const noexcept
    {
        return Device(clkiln_device_ref(clkiln_context_device(get())));
    }
};

#undef CLKILN_HANDLE_

} // namespace clkiln

#endif
