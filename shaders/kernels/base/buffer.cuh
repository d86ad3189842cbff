// A pointer with its length. Validation builds check every access; others compile to a bare load or store.
#pragma once
#include "base/vector.cuh"

// An index that knows where in the source it was written.
struct Index {
    u64 value;
#ifdef CANDELA_VALIDATE
    const char* file;
    u32 line;
    DEVICE Index(u64 index, const char* in_file = __builtin_FILE(), u32 at_line = __builtin_LINE())
        : value(index), file(in_file), line(at_line) {}
#else
    DEVICE Index(u64 index) : value(index) {}
#endif
};

// The exception program's entry for a bad access. Returns zeroed memory to use instead.
DEVICE_NOINLINE void* raise_bad_access(const void* buffer, u64 len, Index index);

template <class T> struct Buffer {
    T* elements;
    u64 len;

    DEVICE T& operator[](Index index) const {
        if constexpr (VALIDATE) {
            if (index.value >= len || reinterpret_cast<u64>(elements) % alignof(T) != 0) {
                return *static_cast<T*>(raise_bad_access(elements, len, index));
            }
        }
        return elements[index.value];
    }

    // A whole element, in 16-byte loads through the read-only cache. The running kernel must not write it.
    DEVICE T load(Index index) const {
        const T& element = (*this)[index];
#ifdef __CUDACC__
        if constexpr (alignof(T) == 16) {
            T copy;
            UNROLL for (u32 i = 0; i < sizeof(T) / 16; i++) {
                const uint4 words = __ldg(reinterpret_cast<const uint4*>(&element) + i);
                memcpy(reinterpret_cast<char*>(&copy) + 16 * i, &words, 16);
            }
            return copy;
        }
#endif
        return element;
    }
};
