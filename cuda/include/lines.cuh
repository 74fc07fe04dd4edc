// Telling which line of the kernel file made a call. For an attribute, a pass's neighbours and the
// context, `syntax/uses.rs` writes the line into the source. The rest has it as a default argument,
// which is evaluated where the call stands.

#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1209
#define KNOWS_CALLERS false
#define CALLERS_LINE Line(0)
#else
#define KNOWS_CALLERS true
#define CALLERS_LINE Line(__builtin_LINE())
#endif

namespace meshlens {

// The prelude and the generated code are numbered from here on. No kernel file is that long.
constexpr int FIRST_FOREIGN_LINE = 1000000;

// Zero if it is not in the kernel file.
struct Line {
    int number;

    ALWAYS_INLINE explicit Line(int given) : number(given < FIRST_FOREIGN_LINE ? given : 0) {}
};

#ifdef MESHLENS_CHECKS

// Lets `x[{3}]` name an element, as it does without checks, but not `x[3]`.
struct BracedIndex {
    uint32_t index;

    ALWAYS_INLINE BracedIndex(uint32_t index) : index(index) {}
};

// An index into a pass's neighbours, or into a plain array that has their name.
struct IndexOnLine {
    int index, line;

    constexpr operator int() const { return index; }
};

template <int LINE, class Index>
constexpr auto on_line(Index index) {
    if constexpr (IS_ONE_OF<Index, int, uint32_t>) {
        return IndexOnLine{int(index), LINE};
    } else {
        return index;
    }
}

// An argument with its line, for an operator, which can have no default argument of its own.
template <class T>
struct Located {
    T value;
    Line line;

    static ALWAYS_INLINE T converted(T given) { return given; }

    ALWAYS_INLINE Located(T given, Line line = CALLERS_LINE) : value(given), line(line) {}
    // Only for classes that convert, as NVRTC 13.0 gives a constrained template no line.
    template <class Given, int Given::* = nullptr,
              class = decltype(converted(*static_cast<Given*>(nullptr)))>
    ALWAYS_INLINE Located(Given given, Line line = CALLERS_LINE)
        : value(converted(given)), line(line) {}
    ALWAYS_INLINE Located(IndexOnLine given) : value(given.index), line(given.line) {}
    ALWAYS_INLINE Located(BracedIndex given, Line line = CALLERS_LINE)
        : value{given.index}, line(line) {}
    ALWAYS_INLINE Located(Line line = CALLERS_LINE) : value{}, line(line) {}
};

template <class T>
ALWAYS_INLINE T value_of(Located<T> argument) {
    return argument.value;
}
template <class T>
ALWAYS_INLINE Line line_of(Located<T> argument) {
    return argument.line;
}

#else

template <class T>
using Located = T;

template <class T>
ALWAYS_INLINE T value_of(T argument) {
    return argument;
}
template <class T>
ALWAYS_INLINE Line line_of(T) {
    return Line(0);
}

#endif

}  // namespace meshlens
