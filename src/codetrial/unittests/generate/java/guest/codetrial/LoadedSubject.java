package codetrial;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/** One loading of the library, in which tests run one after another and share its static state, as in a suite. */
final class LoadedSubject {
    record Taken(Step step, List<?> arguments, Object[] given) {}

    /**
     * @param results of the calls that returned
     * @param steady how many of them came before anything unsteady was read
     * @param thrown by the next call, if there is one
     */
    record Run(List<Taken> calls, List<Object> results, int steady, Throwable thrown) {}

    /** An earlier result is null, or not of the class that its generic type promised, so the call was never made. */
    static final Throwable MISFIT = new Throwable();

    private final List<?> recipes;
    private final ClassLoader loader;
    private final Step[] steps;

    LoadedSubject(Library library, List<?> recipes) {
        this.recipes = recipes;
        loader = library.loader();
        steps = new Step[recipes.size()];
        Thread.currentThread().setContextClassLoader(loader);
    }

    /** Null if the test was given up, or met an Error: those depend on the stack, the heap and the JVM's flags. */
    Run run(List<?> test) {
        Guard.reset();
        Work.charge(Work.CALL * test.size());
        Trace.GIVEN.clear();
        List<Taken> taken = new ArrayList<>();
        List<Object> results = new ArrayList<>();
        int steady = 0;
        Throwable thrown = null;
        try {
            for (Object each : test) {
                List<?> call = (List<?>) each;
                Step step = step((Integer) call.get(0));
                Object[] given = step.bind((List<?>) call.get(1), results);
                if (step.hasReceiver && given[0] == null) throw new NullPointerException();
                Object result = step.take(given);
                results.add(step.returns.isPrimitive() ? result : step.returns.cast(result));
                taken.add(new Taken(step, (List<?>) call.get(1), given));
                if (!Guard.isUnsteady()) steady++;
            }
        } catch (InvocationTargetException error) {
            thrown = error.getCause();
        } catch (NullPointerException | IllegalArgumentException | ClassCastException error) {
            thrown = MISFIT;
        } catch (ReflectiveOperationException | Error error) {
            return null;
        }
        return Guard.givenUp || thrown instanceof Error ? null : new Run(taken, results, steady, thrown);
    }

    private Step step(int operation) throws ReflectiveOperationException {
        if (steps[operation] == null) steps[operation] = new Step((List<?>) recipes.get(operation), loader);
        return steps[operation];
    }
}
