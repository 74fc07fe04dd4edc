// Telling which line of the kernel file made a call. A default argument of `__builtin_LINE()` is
// evaluated where the call stands.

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

// An argument with its line, for an operator, which can have no default argument of its own.
template <class T>
struct Located {
    T value;
    Line line;

    static ALWAYS_INLINE T converted(T given) { return given; }

    template <class Given, class = decltype(converted(*static_cast<Given*>(nullptr)))>
    ALWAYS_INLINE Located(Given given, Line line = Line(__builtin_LINE()))
        : value(converted(given)), line(line) {}
    ALWAYS_INLINE Located(BracedIndex given, Line line = Line(__builtin_LINE()))
        : value{given.index}, line(line) {}
    ALWAYS_INLINE Located(Line line = Line(__builtin_LINE())) : value{}, line(line) {}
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
