package codetrial;

import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.List;

/** What the guards call. It ends a test that could not stand in a suite, and saves the JVM for the next. */
public final class Guard {
    private static final int STEPS = 1_000_000;
    private static final int LONGEST_ARRAY = 1 << 22;
    private static final Error HALT = new Error("the test was given up");

    /** Stays set even if the subject catches what we throw. */
    static volatile boolean givenUp;
    /** Whether the test has read the clock, chance or the machine's settings. */
    static boolean unsteady;
    /** The last system property that it has read, of those that are set. */
    static String property;
    /** The classes loaded since the test began, whose time is not its fault. */
    static int loads;

    /** The last exception that the library itself made and threw. */
    static Throwable thrown;

    /** Those that still hold the present time. Most are made only to be set to another. */
    private static final List<Calendar> CALENDARS = new ArrayList<>();

    private static int stepsLeft = STEPS;

    private Guard() {}

    static void reset() {
        Work.charge(Work.CALL + Work.STEP * (STEPS - stepsLeft));
        stepsLeft = STEPS;
        givenUp = unsteady = false;
        CALENDARS.clear();
        property = null;
        loads = 0;
    }

    public static void step() {
        if (--stepsLeft >= 0) return;
        forbid();
        stepsLeft = STEPS;
    }

    public static int allocate(int length) {
        if (length > LONGEST_ARRAY) forbid();
        Work.charge(Work.ARRAY_ITEM * Math.max(0, length));
        return length;
    }

    /** An initialiser is let be: if it failed, its class would be lost to all later tests. */
    public static void forbid() {
        if (!givenUp && isInitialising()) return;
        givenUp = true;
        throw HALT;
    }

    public static void throwing(Throwable exception) {
        thrown = exception;
    }

    public static void waver() {
        unsteady = unsteady || !isInitialising();
    }

    /** Asked when a call has returned. */
    static boolean isUnsteady() {
        unsteady |= !CALENDARS.isEmpty();
        return unsteady;
    }

    public static void made(Calendar calendar) {
        if (!isInitialising()) CALENDARS.add(calendar);
    }

    public static void clear(Calendar calendar) {
        overwritten(calendar).clear();
    }

    public static void setTime(Calendar calendar, Date date) {
        overwritten(calendar).setTime(date);
    }

    public static void setTimeInMillis(Calendar calendar, long milliseconds) {
        overwritten(calendar).setTimeInMillis(milliseconds);
    }

    /** Any calendar is read, which may be one that still holds the present time. */
    public static void readCalendar() {
        if (!CALENDARS.isEmpty()) waver();
    }

    private static Calendar overwritten(Calendar calendar) {
        CALENDARS.removeIf(each -> each == calendar);
        return calendar;
    }

    /** A library's own setting is as a rule unset, here and in a build alike. One that is set describes this machine. */
    public static String getProperty(String name, String otherwise) {
        if (System.getProperty(name) != null) {
            property = name;
            waver();
        }
        return System.getProperty(name, otherwise);
    }

    public static String getProperty(String name) {
        return getProperty(name, null);
    }

    private static boolean isInitialising() {
        return StackWalker.getInstance().walk(all -> all.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }
}
