package zoo;

import java.util.Date;
import java.util.function.DoubleSupplier;

public class Fickle {
    private static int made;

    public static long clock() {
        return System.nanoTime();
    }

    public static int serial() {
        return ++made;
    }

    public static int identity() {
        return System.identityHashCode(String.class);
    }

    public static String price() {
        return String.format("%.1f", 1.5);
    }

    public static String epoch() {
        return new Date(0).toString();
    }

    public static boolean chance() {
        DoubleSupplier dice = Math::random;
        return dice.getAsDouble() < 0.999999;
    }

    public static int year(boolean isSet) {
        java.util.Calendar calendar = java.util.Calendar.getInstance(java.util.TimeZone.getTimeZone("UTC"));
        int before = isSet ? 0 : calendar.get(java.util.Calendar.YEAR);
        calendar.setTimeInMillis(0);
        return before + calendar.get(java.util.Calendar.YEAR);
    }

    public static String system() {
        return System.getProperty("os.name");
    }

    public static int steady() {
        return 42;
    }
}
