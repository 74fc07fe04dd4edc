// The log of what one thread reads and writes. That thread has a launch to itself, so the values
// that it finds after a write are its own. Without MESHLENS_TRACE all of this compiles to nothing.

namespace meshlens {

// As `trace.rs` reads them.
enum class Traced : uint32_t {
    BEGIN,
    QUERY,
    NEIGHBOUR,
    ATTRIBUTE,
    POSITION,
    HIT,
    MACRO,
    WATCHED,
    FAULT
};

#ifdef MESHLENS_TRACE

struct TraceEvent {
    static constexpr uint32_t BYTES = 128;

    Traced kind;
    // What the last three mean depends on the kind.
    uint32_t line, subject, index, detail, size;
    // Of what may be written.
    const uint8_t* address;
    // What was there at the event, and when the thread ended.
    uint8_t value[BYTES], last[BYTES];
};

struct TraceLog {
    static constexpr uint32_t CAPACITY = 4096;

    uint64_t count, closed;
    TraceEvent events[CAPACITY];

    __attribute__((noinline)) void add(Traced kind, int line, uint32_t subject, uint32_t index,
                                       uint32_t detail, const void* value, uint32_t size,
                                       const void* address) {
        if (count++ >= CAPACITY) return;
        TraceEvent& event = events[count - 1];
        event.kind = kind, event.line = line, event.subject = subject, event.index = index;
        event.detail = detail, event.size = min(size, TraceEvent::BYTES);
        event.address = static_cast<const uint8_t*>(address);
        for (uint32_t i = 0; i < event.size; ++i) {
            event.value[i] = static_cast<const uint8_t*>(value)[i];
        }
    }

    // When the thread ends.
    __attribute__((noinline)) void close() {
        for (; closed < count && closed < CAPACITY; ++closed) {
            TraceEvent& event = events[closed];
            for (uint32_t i = 0; event.address && i < event.size; ++i) {
                event.last[i] = event.address[i];
            }
        }
    }
};

struct Tracer {
    // Null in the launch of all the other threads.
    TraceLog* log = nullptr;

    ALWAYS_INLINE void note(Traced kind, int line, uint32_t subject, uint32_t index,
                            uint32_t detail = 0, const void* value = nullptr, uint32_t size = 0,
                            const void* address = nullptr) const {
        if (log) log->add(kind, line, subject, index, detail, value, size, address);
    }
};

#else

struct Tracer {
    template <class... Ignored>
    ALWAYS_INLINE void note(Ignored...) const {}
};

#endif

}  // namespace meshlens
