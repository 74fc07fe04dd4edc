// Keeps the stream busy for some 20 microseconds, while the host queues the work to be timed.

KERNEL hold() {
    const long long start = clock64();
    while (clock64() - start < 40000) {}
}
