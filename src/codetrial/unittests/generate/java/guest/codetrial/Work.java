package codetrial;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Counts the guest's work, in the seconds that it would take an idle machine. No clock goes into the count, so a search
 * that stops by it does the same on a busy machine.
 *
 * @param counted so far
 * @param cpu a fraction of the CPU time so far. It takes over where the count is far too low, as within the JDK's code.
 */
record Work(double counted, double cpu) {
    static final double STEP = 12e-9;
    static final double ARRAY_ITEM = 1e-9;
    static final double CALL = 3e-6;
    static final double CLASS_LOAD = 400e-6;

    private static final double SLOWEST = 1.5;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private static double total;

    static void charge(double seconds) {
        total += seconds;
    }

    static long cpuNanos() {
        return THREADS.getCurrentThreadCpuTime();
    }

    static Work soFar() {
        return new Work(total, cpuNanos() / 1e9 / SLOWEST);
    }

    /** What has been done since this was taken. */
    Work since() {
        Work now = soFar();
        return new Work(now.counted - counted, now.cpu - cpu);
    }

    double seconds() {
        return Math.max(counted, cpu);
    }
}
