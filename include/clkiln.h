/* clkiln: compiles OpenCL kernels, caches their binaries and launches them on matrices. Read clkiln/api.h first, for
 * the rules that hold everywhere. Include clkiln/interop.h separately if you need it, since it needs OpenCL's headers.
 */
#ifndef CLKILN_H
#define CLKILN_H

#include <clkiln/analysis.h>
#include <clkiln/api.h>
#include <clkiln/arg.h>
#include <clkiln/array.h>
#include <clkiln/cache.h>
#include <clkiln/camera.h>
#include <clkiln/capture.h>
#include <clkiln/context.h>
#include <clkiln/current.h>
#include <clkiln/device.h>
#include <clkiln/error.h>
#include <clkiln/filters.h>
#include <clkiln/geometry.h>
#include <clkiln/graph.h>
#include <clkiln/host.h>
#include <clkiln/image.h>
#include <clkiln/inspect.h>
#include <clkiln/kernel.h>
#include <clkiln/loader.h>
#include <clkiln/manifest.h>
#include <clkiln/mat.h>
#include <clkiln/npy.h>
#include <clkiln/op.h>
#include <clkiln/options.h>
#include <clkiln/pointwise.h>
#include <clkiln/precompile.h>
#include <clkiln/program.h>
#include <clkiln/queue.h>
#include <clkiln/skeleton.h>
#include <clkiln/source.h>
#include <clkiln/space.h>
#include <clkiln/statistics.h>
#include <clkiln/stencil.h>
#include <clkiln/tune.h>
#include <clkiln/type.h>

#endif
