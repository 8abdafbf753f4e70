// NPP's nearest call for a task, on U8C1, U8C3 or F32C1. Results stay on the device.
#ifndef PEERS_NPP_CUH
#define PEERS_NPP_CUH

#include "peers/peer.h"

#include <cuda_runtime.h>
#include <functional>
#include <memory>
#include <npp.h>
#include <string>
#include <vector>

// It converts to whichever pointer NPP asks for.
struct npp_image {
    std::shared_ptr<void> memory;
    size_t offset;
    int step;
    NppiSize size;

    template <class T> operator T *() const
    {
        return reinterpret_cast<T *>(static_cast<char *>(memory.get()) + offset);
    }
};

npp_image npp_allocate(size_t bytes, const void *contents = nullptr);
extern NppStreamContext stream;

using npp_step = std::function<NppStatus()>;

struct npp_call {
    peer_task task;
    clkiln_type type;
    std::vector<npp_image> in, out;
    npp_image scratch;
    npp_step step;

    double number(const char *name, size_t channel = 0) const
    {
        return peer_number(&task, name, channel);
    }
};

// Each is empty if NPP has no such call.
npp_step npp_camera(npp_call &c);
npp_step npp_pointwise(npp_call &c);
npp_step npp_statistics(npp_call &c);
npp_step npp_neighbourhood(npp_call &c);

// Copies the inputs to the device, finds the step and runs it once. Null if there is none, or if it fails.
std::unique_ptr<npp_call> npp_prepare(const peer_task *task, npp_step (*find)(npp_call &c));
void npp_forget_inputs();
// The step as a CUDA graph, or null if it cannot be captured.
cudaGraphExec_t npp_capture(const npp_step &step);

#define A c.in[0], c.in[0].step
#define B c.in[1], c.in[1].step
#define OUT c.out[0], c.out[0].step
#define ROI c.out[0].size
#define WHEN(wanted, of_type, ...)                    \
    if (name == wanted && c.type == CLKILN_##of_type) \
    return [=, &c] { return __VA_ARGS__; }
#define TRY(function, ...)                                                                        \
    if (const NppStatus status = nppi##function##_Ctx(__VA_ARGS__, stream); status < NPP_SUCCESS) \
    return status
#define ALL_THREE(wanted, f, ...)                                  \
    WHEN(wanted, U8C1, nppi##f##_8u_C1R_Ctx(__VA_ARGS__, stream)); \
    WHEN(wanted, U8C3, nppi##f##_8u_C3R_Ctx(__VA_ARGS__, stream)); \
    WHEN(wanted, F32C1, nppi##f##_32f_C1R_Ctx(__VA_ARGS__, stream))
#define BYTES(wanted, f, ...)                                      \
    WHEN(wanted, U8C1, nppi##f##_8u_C1R_Ctx(__VA_ARGS__, stream)); \
    WHEN(wanted, U8C3, nppi##f##_8u_C3R_Ctx(__VA_ARGS__, stream))

#endif
