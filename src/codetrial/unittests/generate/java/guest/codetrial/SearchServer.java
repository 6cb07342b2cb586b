package codetrial;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * The guest of the search. A request has the seconds of `Work` that are left, whether to stop at a costly loss, and jobs.
 * Each is answered, together with its work, before the next begins. jvm.py is the other side.
 */
final class SearchServer {
    private static final long SLOW_NANOS = 200_000_000;
    private static final int MAX_THREADS = 24;
    private static final int CROWDED = 75;
    private static final String TRIED = "tried";

    private static volatile long began = Long.MAX_VALUE;
    private static volatile long slept;

    private final Library library;
    private final Access access;
    private final Observer observer;
    private List<?> recipes;
    private LoadedSubject loaded;

    private SearchServer(Map<?, ?> plan) throws IOException {
        List<String> path = ((List<?>) plan.get("path")).stream().map(String.class::cast).toList();
        library = new Library((String) plan.get("subject"), path);
        recipes = (List<?>) plan.get("recipes");
        access = new Access(library.subject);
        observer = new Observer(access);
        loaded = new LoadedSubject(library, recipes);
        Trace.reset(library.probes.goals.size());
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Channel channel = Channel.toHost();
        SearchServer server = new SearchServer((Map<?, ?>) Decoder.decode(Files.readAllBytes(Path.of(arguments[0]))));
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        PrintStream errors = System.err;
        System.setErr(System.out);
        wakeSleepers(Thread.currentThread());
        channel.send('V', Encoder.encode(true));
        try {
            for (Channel.Request request; (request = channel.receive()) != null; ) {
                List<?> parts = (List<?>) request.value();
                Work requested = Work.soFar();
                for (Object job : (List<?>) parts.get(2)) {
                    Work begun = Work.soFar();
                    boolean isOverdue = requested.since().seconds() > (Double) parts.get(0);
                    Object answer = isOverdue ? null : server.answer((List<?>) job);
                    Work done = begun.since();
                    channel.send('V', Encoder.encode(Arrays.asList(answer, done.counted(), done.cpu())));
                    if (Thread.activeCount() > MAX_THREADS) Runtime.getRuntime().halt(CROWDED);
                    if (answer instanceof Double && (Boolean) parts.get(1)) break;
                }
            }
        } catch (Throwable error) {
            error.printStackTrace(errors);
        }
        Runtime.getRuntime().halt(1);
    }

    private Object answer(List<?> job) {
        return switch ((String) job.get(0)) {
            case "describe" -> describe();
            case "trace" -> trace((List<?>) job.get(1));
            case "observe" -> {
                if ((Boolean) job.get(2)) loaded = new LoadedSubject(library, recipes);
                yield observe((List<?>) job.get(1), (Boolean) job.get(3));
            }
            case "shows" -> shows((List<?>) job.get(1), (Integer) job.get(2));
            case "keeps" -> keeps((List<?>) job.get(1), (Boolean) job.get(2), (List<?>) job.get(3), (List<?>) job.get(4));
            default -> {
                Set<?> dead = new HashSet<>((List<?>) job.get(4));
                yield mutate((List<?>) job.get(1), (List<?>) job.get(2), (Double) job.get(3), dead);
            }
        };
    }

    /** A string says why the subject cannot be loaded. */
    private Object describe() {
        ClassLoader loader = library.loader();
        try {
            Class.forName(library.subject, true, loader).getDeclaredMethods();
        } catch (ClassNotFoundException | Error error) {
            return String.valueOf(Objects.requireNonNullElse(error.getCause(), error));
        }
        SpaceDescription description = new SpaceDescription(library, access);
        Object space = description.take(loader);
        recipes = description.recipes;
        loaded = new LoadedSubject(library, recipes);
        return space;
    }

    /** A number says that the test was too slow, and is the seconds that it is taken to have cost. */
    private Object trace(List<?> test) {
        Trace.reset(library.probes.goals.size());
        long start = Work.cpuNanos(); // On a busy machine, the clock would make any test look slow.
        slept = 0;
        LoadedSubject.Run run = watched(test);
        if (slept + (Guard.loads == 0 ? Work.cpuNanos() - start : 0) > SLOW_NANOS) return SLOW_NANOS / 1e9;
        if (run == null) return null;
        return Arrays.asList(Trace.distances(), run.thrown() == null ? null : run.results().size(), Trace.newHints());
    }

    private Map<String, Object> observe(List<?> test, boolean backwards) {
        LoadedSubject.Run run = watched(test);
        return run == null ? null : observer.observe(run, backwards);
    }

    /** Whether a simpler test still ends as its original did, covers these goals, and shows these mutants. */
    private boolean keeps(List<?> test, boolean raises, List<?> goals, List<?> mutants) {
        Trace.reset(library.probes.goals.size());
        LoadedSubject.Run run = watched(test);
        if (run == null || run.thrown() == LoadedSubject.MISFIT) return false;
        if (run.results().size() != test.size() - (raises ? 1 : 0)) return false;
        if (!goals.stream().allMatch(goal -> Trace.covers((Integer) goal))) return false;
        if (mutants.isEmpty()) return true;
        Map<String, Object> usual = observer.observe(run, false);
        boolean showsAll = mutants.stream().allMatch(mutant -> differs(usual, observeMutant(test, (Integer) mutant)));
        reloadIfSpoilt(test, usual);
        return showsAll;
    }

    /** Whether a test that ends well has `killed` the mutant, has run it and `spared` it, or has `missed` it. */
    private String shows(List<?> test, int mutant) {
        Set<Integer> passed = Trace.passed = ConcurrentHashMap.newKeySet();
        LoadedSubject.Run run = watched(test);
        Trace.passed = null;
        if (run == null || run.thrown() != null || !passed.contains(mutant)) return "missed";
        Map<String, Object> usual = observer.observe(run, false);
        if (!differs(usual, observeMutant(test, mutant))) return "spared";
        reloadIfSpoilt(test, usual);
        return "killed";
    }

    /** In anything that is worth asserting. */
    private static boolean differs(Map<String, Object> usual, Map<String, Object> seen) {
        return seen == null || usual.entrySet().stream().anyMatch(
                each -> !each.getValue().equals(Observer.PRESENT) && !each.getValue().equals(seen.get(each.getKey())));
    }

    /** For each of the keys, the mutants that change it, other than the `dead`; and under `TRIED`, all that it ran. */
    private Object mutate(List<?> test, List<?> keys, double seconds, Set<?> dead) {
        Work begun = Work.soFar();
        Set<Integer> passed = Trace.passed = ConcurrentHashMap.newKeySet();
        LoadedSubject.Run run = watched(test);
        Trace.passed = null; // The mutants of a getter are for the test that calls it.
        passed.removeAll(dead);
        if (passed.isEmpty()) return Map.of();
        Map<String, Object> usual = run == null ? null : observer.observe(run, false);
        Map<Object, List<Integer>> kills = new LinkedHashMap<>();
        for (int mutant : new TreeSet<>(passed)) {
            if (usual == null || begun.since().seconds() > seconds) break;
            kills.computeIfAbsent(TRIED, any -> new ArrayList<>()).add(mutant);
            Map<String, Object> seen = observeMutant(test, mutant);
            boolean endsOtherwise = seen == null || !seen.get(Observer.ENDING).equals(usual.get(Observer.ENDING));
            for (Object key : endsOtherwise ? List.of(Observer.ENDING) : keys) {
                if (!endsOtherwise && Objects.equals(seen.get(key), usual.get(key))) continue;
                kills.computeIfAbsent(key, any -> new ArrayList<>()).add(mutant);
            }
        }
        if (usual != null) reloadIfSpoilt(test, usual);
        return kills;
    }

    private Map<String, Object> observeMutant(List<?> test, int mutant) {
        Trace.mutant = mutant;
        Map<String, Object> seen = observe(test, false);
        Trace.mutant = Trace.NO_MUTANT;
        return seen;
    }

    /** A mutant may have spoilt a cache. */
    private void reloadIfSpoilt(List<?> test, Map<String, Object> usual) {
        if (!usual.equals(observe(test, false))) loaded = new LoadedSubject(library, recipes);
    }

    private LoadedSubject.Run watched(List<?> test) {
        began = System.nanoTime();
        LoadedSubject.Run run = loaded.run(test);
        began = Long.MAX_VALUE;
        Thread.interrupted();
        return run;
    }

    /** The host would end a test that sleeps or waits, but that costs a JVM. */
    private static void wakeSleepers(Thread runner) {
        Thread watch = new Thread(() -> {
            while (true) {
                LockSupport.parkNanos(SLOW_NANOS / 4);
                long since = began;
                if (since == Long.MAX_VALUE || System.nanoTime() - since < SLOW_NANOS) continue;
                if (runner.getState() == Thread.State.RUNNABLE) continue;
                slept = System.nanoTime() - since;
                Guard.givenUp = true;
                runner.interrupt();
            }
        });
        watch.setDaemon(true);
        watch.start();
    }
}
