package codetrial;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.objectweb.asm.Opcodes;

/** What the probes call. It notes how near a test comes to each goal, and can turn the subject into any one mutant. */
public final class Trace {
    /** The keys of a switch, the goal of each, and that of the default. */
    record Cases(int[] keys, int[] goals, int otherwise) {}

    static final int NO_MUTANT = -1;
    private static final int LONGEST_TEXT = 200;
    private static final int MAX_HINTS = 1000;

    static final List<Cases> SWITCHES = new ArrayList<>();
    /** The strings among the arguments of the test under way. */
    static final List<String> GIVEN = new CopyOnWriteArrayList<>();
    static int mutant = NO_MUTANT;
    /** The mutants that the test has come by. Null unless someone wants to know. */
    static Set<Integer> passed;

    private static final Set<String> HINTED = new HashSet<>();
    private static final List<String> HINTS = new ArrayList<>();
    private static float[] distances = {};
    /** Left for the next jump by a comparison whose result says only yes or no. */
    private static double gap;

    private Trace() {}

    static void reset(int goals) {
        if (distances.length != goals) distances = new float[goals];
        Arrays.fill(distances, Float.POSITIVE_INFINITY);
        gap = 0;
    }

    /** Pairs of an int and a float: each goal whose site was reached, and its least distance. */
    static ByteBuffer distances() {
        ByteBuffer pairs = ByteBuffer.allocate(8 * distances.length).order(ByteOrder.LITTLE_ENDIAN);
        for (int goal = 0; goal < distances.length; goal++) {
            if (Float.isFinite(distances[goal])) pairs.putInt(goal).putFloat(distances[goal]);
        }
        return ByteBuffer.wrap(Arrays.copyOf(pairs.array(), pairs.position()));
    }

    static boolean covers(int goal) {
        return distances[goal] == 0;
    }

    /** The strings that the subject has compared with since this was last asked. */
    static synchronized List<String> newHints() {
        List<String> news = List.copyOf(HINTS);
        HINTS.clear();
        return news;
    }

    public static void reach(int goal) {
        distances[goal] = 0;
    }

    /**
     * Decides a jump, whose goal comes just before that of not jumping. One mutant never jumps, as if a check had been
     * forgotten; one always does; and one moves the boundary.
     */
    public static boolean jumps(int left, int right, int opcode, int goal) {
        boolean jumps = switch (opcode) {
            case Opcodes.IF_ICMPEQ -> left == right;
            case Opcodes.IF_ICMPNE -> left != right;
            case Opcodes.IF_ICMPLT -> left < right;
            case Opcodes.IF_ICMPGE -> left >= right;
            case Opcodes.IF_ICMPGT -> left > right;
            default -> left <= right;
        };
        near(jumps ? goal : goal + 1, 0);
        near(jumps ? goal + 1 : goal, 1 + (gap > 0 ? gap : Math.abs((double) left - right)));
        gap = 0;
        boolean atBoundary = left == right && opcode >= Opcodes.IF_ICMPLT;
        return jumps ^ mutated(2 * (jumps ? goal : goal + 1)) ^ (atBoundary && mutated(2 * goal + 1));
    }

    public static boolean jumps(Object left, Object right, int opcode, int goal) {
        return jumps(left == right ? 0 : 1, 0, opcode, goal);
    }

    public static void switches(int key, int index) {
        Cases cases = SWITCHES.get(index);
        for (int at = 0; at < cases.keys.length; at++) near(cases.goals[at], Math.abs((double) key - cases.keys[at]));
        near(cases.otherwise, Arrays.binarySearch(cases.keys, key) < 0 ? 0 : 1);
    }

    public static int compare(long left, long right) {
        gap = Math.abs((double) left - right);
        return Long.compare(left, right);
    }

    public static int compare(double left, double right, int unordered) {
        gap = Math.abs(left - right);
        return left < right ? -1 : left > right ? 1 : left == right ? 0 : unordered;
    }

    public static int compare(float left, float right, int unordered) {
        return compare((double) left, right, unordered);
    }

    /** Comes before `equals` and its like. */
    public static void matches(Object left, Object right) {
        if (!(left instanceof String one && right instanceof String other)) return;
        hint(one);
        hint(other);
        gap = 2 * Math.abs(one.length() - other.length());
        for (int at = Math.min(LONGEST_TEXT, Math.min(one.length(), other.length())) - 1; at >= 0; at--) {
            int apart = Math.abs(one.charAt(at) - other.charAt(at));
            gap += apart == 0 ? 0 : 1 + apart / (apart + 16.0);
        }
    }

    /** Comes before a look-up. Only the JDK's collections are read, since reading another might change it. */
    public static void looksUp(Object holder, Object key) {
        if (!(key instanceof String text) || holder == null || HINTED.size() >= MAX_HINTS) return;
        if (!holder.getClass().getName().startsWith("java.util.")) return;
        Collection<?> keys = holder instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) holder;
        if (keys.isEmpty() || keys.size() > LONGEST_TEXT) return;
        if (keys.toArray()[Math.floorMod(text.hashCode(), keys.size())] instanceof String known) hint(known);
    }

    public static int value(int value, int mutant) {
        return mutated(mutant) ? value ^ 1 : value;
    }

    public static long value(long value, int mutant) {
        return mutated(mutant) ? value ^ 1 : value;
    }

    public static float value(float value, int mutant) {
        return mutated(mutant) ? value + 1 : value;
    }

    public static double value(double value, int mutant) {
        return mutated(mutant) ? value + 1 : value;
    }

    public static Object value(Object value, int mutant) {
        if (value == null || !mutated(mutant)) return value;
        return value instanceof String text ? (text.isEmpty() ? "?" : "") : null;
    }

    public static int emptied(int result, int mutant) {
        return result != 0 && mutated(mutant) ? 0 : result;
    }

    public static long emptied(long result, int mutant) {
        return result != 0 && mutated(mutant) ? 0 : result;
    }

    public static float emptied(float result, int mutant) {
        return result != 0 && mutated(mutant) ? 0 : result;
    }

    public static double emptied(double result, int mutant) {
        return result != 0 && mutated(mutant) ? 0 : result;
    }

    public static Object emptied(Object result, int mutant) {
        // Only the JDK's collections are asked, since asking another would run the subject's code.
        boolean isEmpty = "".equals(result) || Optional.empty().equals(result)
                || result instanceof Collection<?> items && WantedType.isOfJdk(items.getClass()) && items.isEmpty();
        return isEmpty ? result : value(result, mutant);
    }

    public static int affirmed(int truth, int mutant) {
        return truth == 0 && mutated(mutant) ? 1 : truth;
    }

    public static boolean mutated(int candidate) {
        Set<Integer> noted = passed;
        if (noted != null) noted.add(candidate);
        return candidate == mutant;
    }

    private static void near(int goal, double distance) {
        if (distance < distances[goal]) distances[goal] = (float) Math.min(distance, Float.MAX_VALUE);
    }

    private static synchronized void hint(String text) {
        if (HINTED.size() >= MAX_HINTS || text.length() > LONGEST_TEXT || HINTED.contains(text) || isGiven(text)) {
            return;
        }
        HINTED.add(text);
        HINTS.add(text);
    }

    /** What the test itself brought, or a piece of it, is no news. */
    private static boolean isGiven(String text) {
        return GIVEN.stream().anyMatch(each -> each.toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT)));
    }
}
