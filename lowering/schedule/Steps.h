// The steps that fill in a plan, in the order in which they run.

#pragma once

#include "lowering/schedule/MemorySafety.h"
#include "lowering/schedule/Plan.h"

namespace matlens {

/// Fuses each node into the region of its users, or starts a region with it.
void formRegions(const Graph &G, const Options &Opts,
                 const MemorySafety &Memory, Plan &P);

/// Gives each region its tile and its kind of kernel.
void chooseSchedules(const Graph &G, const Options &Opts, Plan &P);

/// Decides which loads are read in place and what stays in registers, and
/// guards the stores that may overlap what they are computed from. Each value
/// that needs a temporary gets one of its own.
void assignLocations(const Graph &G, const MemorySafety &Memory, Plan &P);

/// Gives each blocked product its buffers in the frame, on the stack or on the
/// heap, and chooses blocks that fit there.
void placeBuffers(const Graph &G, Plan &P);

/// Decides at which sizes a blocked product of run-time size does not pack.
void chooseThinSizes(const Graph &G, Plan &P);

/// Lets values share a temporary where their lives do not meet.
void shareSlots(const Graph &G, Plan &P);

/// Takes the temporaries of raised nests out of the frame once that is full.
void placeTemporaries(const Graph &G, Plan &P);

} // namespace matlens
