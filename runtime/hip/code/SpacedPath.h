// Lets HIP load kernels from a program or library whose path has a space.
//
// HIP looks for the file behind device code in /proc/self/maps, reads its path
// only up to the first space, and gives up if it cannot open that. Code with no
// file behind it is simply read from memory.

#ifndef HONE_RUNTIME_HIP_CODE_SPACEDPATH_H
#define HONE_RUNTIME_HIP_CODE_SPACEDPATH_H

namespace hone {

/// If \p Image is constant data of such a file, makes the page in which it
/// starts anonymous. Its address, contents and protection stay the same.
void hideSpacedPath(const void *Image);

} // namespace hone

#endif
