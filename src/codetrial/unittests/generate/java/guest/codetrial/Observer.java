package codetrial;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.StringWriter;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.net.URL;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/**
 * Notes all that a test could assert, each as a kind and a value. `2` is the result of call 2, `2[]` the array or
 * collection that it gave as that is at the end, `2:1[]` its second argument likewise, and `2.size()` what an inspector
 * then says of it. If call 2 threw, `2.getMessage()` is of the exception.
 */
final class Observer {
    /** The key of how a test ended. */
    static final String ENDING = "";
    /** The key that is there if the code tripped over a value, and did not mean to throw. */
    static final String ACCIDENT = "!";
    /** All that is known of a result is that it is not null. */
    static final List<Object> PRESENT = List.of("present", true);

    private static final Pattern INSPECTS = Pattern.compile("(get|is|has|to)[A-Z].*|size|length|count|name|value|text");
    private static final List<Class<?>> PRINTABLE = List.of(CharSequence.class, StringWriter.class, Number.class,
            ByteArrayOutputStream.class, Collection.class, Map.class, Map.Entry.class, Optional.class, Locale.class,
            Temporal.class, TemporalAmount.class, ZoneId.class, Pattern.class, Charset.class, UUID.class, BitSet.class,
            URI.class, URL.class, File.class);
    private static final List<Class<?>> ACCIDENTS = List.of(NullPointerException.class, IndexOutOfBoundsException.class,
            ClassCastException.class, NegativeArraySizeException.class, ArrayStoreException.class);
    private static final ClassValue<Boolean> DESCRIBES_ITSELF = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            if (PRINTABLE.stream().anyMatch(each -> each.isAssignableFrom(type))) return true;
            try {
                return !WantedType.isOfJdk(type.getMethod("toString").getDeclaringClass());
            } catch (NoSuchMethodException | LinkageError optionalDependency) {
                return false;
            }
        }
    };

    private final Access access;
    private final PlainValues values;

    Observer(Access access) {
        this.access = access;
        values = new PlainValues(access);
    }

    /** Inspectors are asked both ways round, which gives away those that change what the others see. */
    Map<String, Object> observe(LoadedSubject.Run run, boolean backwards) {
        Map<String, Object> seen = new LinkedHashMap<>();
        boolean threw = run.thrown() != null && run.thrown() != LoadedSubject.MISFIT;
        boolean isUnsteady = run.steady() < run.results().size() || Guard.isUnsteady();
        Class<?> thrown = threw ? access.nameable(run.thrown().getClass()) : void.class;
        seen.put(ENDING, List.of(SpaceDescription.spelling(thrown), run.results().size()));
        if (threw) noteException(run.thrown(), run.results().size(), seen);
        for (int at = 0; at < run.steady(); at++) {
            Class<?> type = run.calls().get(at).step().returns;
            Object result = run.results().get(at);
            if (type == void.class) continue;
            boolean mayHaveChanged = isContainer(result) && (threw || at < run.results().size() - 1);
            Object plain = mayHaveChanged ? null : values.of(result, type);
            if (isReceiver(run.calls().get(at), result) && !WantedType.isScalar(result.getClass())) {
                plain = List.of("same", true);
            }
            seen.put("" + at, plain == null ? ofObject(result, type) : plain);
        }
        // A property's value differs between machines, but that a call returns it does not.
        int last = run.results().size() - 1;
        if (run.thrown() == null && run.steady() == last && Guard.property != null
                && System.getProperty(Guard.property).equals(run.results().get(last))) {
            seen.put("" + last, List.of("property", Guard.property));
        }
        if (isUnsteady) return seen;
        Map<String, Object> first = inspect(run, backwards);
        first.entrySet().retainAll(inspect(run, !backwards).entrySet());
        seen.putAll(first);
        return seen;
    }

    /** The JDK's messages change from release to release, so only the library's own are noted. */
    private void noteException(Throwable thrown, int call, Map<String, Object> seen) {
        StackTraceElement[] frames = thrown.getStackTrace();
        boolean isRequired = frames.length > 0 && frames[0].getMethodName().equals("requireNonNull");
        if (thrown != Guard.thrown && !isRequired) {
            if (ACCIDENTS.stream().anyMatch(each -> each.isInstance(thrown))) seen.put(ACCIDENT, List.of("boolean", true));
        } else if (thrown.getCause() == null) {
            note(call + ".getMessage()", thrown::getMessage, String.class, seen);
        }
    }

    private static boolean isContainer(Object value) {
        return value instanceof Collection<?> || value instanceof Map<?, ?> || value != null && value.getClass().isArray();
    }

    private List<Object> ofObject(Object result, Class<?> declared) {
        Class<?> type = result.getClass();
        boolean isTelling = type != declared && (declared == Object.class || !WantedType.isOfJdk(type))
                && !type.isArray() && access.allows(type) && !type.getName().contains(Stub.MARK);
        return isTelling ? List.of("instance", SpaceDescription.spelling(type)) : PRESENT;
    }

    private static boolean isReceiver(LoadedSubject.Taken call, Object result) {
        return call.step().hasReceiver && call.given()[0] == result && call.arguments().get(0) instanceof Map<?, ?>
                && !(result instanceof Enum<?>);
    }

    private Map<String, Object> inspect(LoadedSubject.Run run, boolean backwards) {
        Map<String, Object> seen = new LinkedHashMap<>();
        List<Runnable> looks = new ArrayList<>();
        for (int at = 0; at < run.results().size(); at++) {
            Object result = run.results().get(at);
            LoadedSubject.Taken call = run.calls().get(at);
            for (int place = 0; place < call.given().length; place++) {
                Object array = call.step().changed(place, call.arguments().get(place), call.given()[place]);
                if (array != null) seen.put(at + ":" + place + "[]", values.of(array, array.getClass()));
            }
            Class<?> type = access.nameable(call.step().returns);
            if (result == null || WantedType.isScalar(result.getClass()) || result instanceof Enum<?>) continue;
            if (run.results().subList(0, at).stream().anyMatch(earlier -> earlier == result)) continue;
            String name = "" + at;
            if (isContainer(result) && at < run.results().size() - 1) {
                looks.add(() -> note(name + "[]", () -> result, type, seen));
            }
            looks.add(() -> summarise(name, result, type, seen));
            if (WantedType.isOfJdk(type)) continue;
            for (Member member : access.members(type)) {
                if (inspects(member)) looks.add(() -> look(name, result, member, seen));
            }
        }
        if (backwards) Collections.reverse(looks);
        looks.forEach(Runnable::run);
        seen.values().removeIf(value -> value == null);
        return seen;
    }

    private static boolean inspects(Member member) {
        if (Modifier.isStatic(member.getModifiers())) return false;
        // What a public class keeps from its users is its own affair.
        boolean isShown = Modifier.isPublic(member.getModifiers()) || !Modifier.isPublic(member.getDeclaringClass().getModifiers());
        if (!(member instanceof Method method)) return member instanceof Field && isShown;
        // The value of a hash code is no part of a contract.
        if (method.getName().equals("toString") || method.getName().equals("getHashCode")) return false;
        Class<?> in = method.getDeclaringClass();
        boolean isAccessor = in.isRecord()
                && Arrays.stream(in.getRecordComponents()).anyMatch(each -> each.getName().equals(method.getName()));
        return method.getParameterCount() + method.getTypeParameters().length + method.getExceptionTypes().length == 0
                && method.getReturnType() != void.class && !method.isAnnotationPresent(Deprecated.class)
                && (isAccessor || INSPECTS.matcher(method.getName()).matches());
    }

    private void look(String name, Object holder, Member member, Map<String, Object> seen) {
        String key = name + "." + member.getName() + (member instanceof Method ? "()" : "");
        Class<?> type = member instanceof Method method ? method.getReturnType() : ((Field) member).getType();
        ((AccessibleObject) member).trySetAccessible();
        Object value = note(key, () -> member instanceof Method it ? it.invoke(holder) : ((Field) member).get(holder), type, seen);
        if (value != null && value != holder && seen.get(key) == null && access.allows(type)) summarise(key, value, type, seen);
    }

    /** What can be said of an object that no literal equals: its text, and its size. */
    private void summarise(String name, Object value, Class<?> declared, Map<String, Object> seen) {
        Guard.reset();
        // Sets are compared in no order, so the text of one that keeps an order still has something to add.
        if (values.of(value, declared) != null && !(value instanceof LinkedHashSet<?>)) return;
        if (DESCRIBES_ITSELF.get(value.getClass())) note(name + ".toString()", value::toString, String.class, seen);
        if (declared.isArray()) note(name + ".length", () -> Array.getLength(value), int.class, seen);
        if (Collection.class.isAssignableFrom(declared)) note(name + ".size()", ((Collection<?>) value)::size, int.class, seen);
        if (Date.class.isAssignableFrom(declared)) note(name + ".getTime()", ((Date) value)::getTime, long.class, seen);
        if (Iterator.class.isAssignableFrom(declared) && WantedType.isOfJdk(value.getClass())) {
            note(name + ".hasNext()", ((Iterator<?>) value)::hasNext, boolean.class, seen);
        }
        if (Map.class.isAssignableFrom(declared)) note(name + ".size()", ((Map<?, ?>) value)::size, int.class, seen);
    }

    /** Returns the answer. It is null if asking failed, or read something that varies. */
    private Object note(String key, Callable<?> question, Class<?> declared, Map<String, Object> seen) {
        Guard.reset();
        try {
            Object value = question.call();
            List<Object> plain = values.of(value, declared);
            if (Guard.givenUp || Guard.isUnsteady()) return null;
            if (plain != null) seen.put(key, plain);
            return value;
        } catch (Exception | Error failed) {
            return null;
        }
    }
}
