package codetrial;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what a test can call: the subject's own members, and then ways to make and change their arguments. */
final class Catalogue {
    private static final int DEEPEST = 4;
    private static final int MAX_MAKERS = 12;
    private static final int MAX_INSTANCES = 3;
    private static final int ENOUGH_MAKERS = 2;
    private static final int MAX_CONSTANTS = 40;
    private static final int MAX_MODIFIERS = 16;
    private static final Pattern OUTSIDE =
            Pattern.compile("java\\.(io\\.\\w*File\\w*|nio\\.file\\..*|net\\.(?!URI$).*)");
    private static final Pattern CHANGES = Pattern.compile("(set|add|put|with|append|register|insert|push|enable).*");

    /** With whether each is the subject's own. */
    final Map<Operation, Boolean> operations = new LinkedHashMap<>();
    /** With the number of steps from the subject. */
    final Map<WantedType, Integer> wants = new LinkedHashMap<>();
    /** Those worth giving where any object will do. */
    final Set<Class<?>> telling = new LinkedHashSet<>(List.of(Object.class));

    private final Library library;
    private final Access access;
    private final Mentions mentions;
    private final MethodBodies bodies;
    private final List<Class<?>> classes;
    private final Set<Class<?>> literals = new LinkedHashSet<>();
    private final Queue<WantedType> open = new ArrayDeque<>();

    Catalogue(Library library, Access access, Mentions mentions, MethodBodies bodies) {
        this.bodies = bodies;
        this.library = library;
        this.access = access;
        this.mentions = mentions;
        classes = loaded(library.names);
        List<Class<?>> own = loaded(library.own);
        literals.addAll(List.of(String.class, Object.class, int.class, Integer.class, int[].class, List.class));
        literals.addAll(own);
        literals.addAll(loaded(mentions.named));
        telling.addAll(own);
        for (Class<?> type : own) {
            Stub.makers(type, access).forEach(each -> add(each, !type.isInterface(), 0));
            for (Member member : access.members(type)) {
                if (isTested(type, member)) add(Operation.of(type, member), true, 0);
            }
        }
        own.forEach(this::addOtherInstances);
        addViews(library.own.stream().skip(1).<Class<?>>map(this::load).filter(Objects::nonNull).toList());
        if (wants.containsKey(WantedType.OBJECT)) telling.addAll(loaded(mentions.tested));
        telling.forEach(type -> want(TypeArguments.instance(type, List.of()), 1));
        while (!open.isEmpty()) supply(open.remove());
    }

    /** A factory may give a generic class with other arguments than ours, such as `Token<?>`. That has methods too. */
    private void addOtherInstances(Class<?> type) {
        WantedType usual = TypeArguments.instance(type, List.of());
        List<WantedType> others = operations.keySet().stream()
                .map(Operation::gives)
                .filter(each -> each.raw() == type && !each.isRaw() && !usual.takes(each))
                .distinct()
                .limit(MAX_INSTANCES)
                .toList();
        for (WantedType other : others) {
            for (Member member : access.members(type)) {
                if (!(member instanceof Method) || isStatic(member) || !isTested(type, member)) continue;
                Operation operation = Operation.on(other, member, List.of());
                // Nothing can be given where a wildcard stands.
                boolean isAlike = operation.withReceiver(usual).parameters().equals(Operation.of(type, member).parameters());
                if (isAlike || other.equals(other.withoutWildcards())) add(operation, true, 0);
            }
        }
    }

    /** Iterators, views and their like are nested classes that a test can reach only through what they implement. */
    private void addViews(List<Class<?>> nested) {
        Set<WantedType> done = new HashSet<>(List.of(WantedType.OBJECT));
        for (int round = 0; round < DEEPEST; round++) {
            for (WantedType view : operations.keySet().stream().map(Operation::gives).toList()) {
                if (!done.add(view) || library.isOwn(view.raw().getName())) continue;
                List<Class<?>> behind = nested.stream().filter(view.raw()::isAssignableFrom).toList();
                for (Member member : behind.isEmpty() ? List.<Member>of() : access.members(view.raw())) {
                    if (!(member instanceof Method method) || isStatic(method) || isHashCode(method)) continue;
                    if (behind.stream().noneMatch(type -> overrides(type, method))) continue;
                    // Nothing can be given where a wildcard stands.
                    if (method.getParameterCount() > 0 && !view.equals(view.withoutWildcards())) continue;
                    add(Operation.on(view, method, List.of()).withReceiver(view.as(WantedType.Kind.RETURNED)), true, 0);
                }
            }
        }
    }

    /** Its value is no part of a contract, so no test may record it. */
    private static boolean isHashCode(Member member) {
        return member instanceof Method method && method.getName().equals("hashCode") && method.getParameterCount() == 0;
    }

    private boolean overrides(Class<?> type, Method method) {
        try {
            return library.isOwn(
                    type.getMethod(method.getName(), method.getParameterTypes()).getDeclaringClass().getName());
        } catch (NoSuchMethodException | LinkageError notPublic) {
            return false;
        }
    }

    private boolean isTested(Class<?> type, Member member) {
        if (WantedType.isOfJdk(member.getDeclaringClass()) || isHashCode(member)) return false;
        if (bodies.setsGlobalState(member) || isCompilersOwn(member)) return false;
        if (member instanceof Field) return (member.getModifiers() & (Modifier.STATIC | Modifier.FINAL)) == 0;
        return member.getDeclaringClass() == type || !isStatic(member);
    }

    /** Nobody tests what the compiler gives every enum and record. */
    private static boolean isCompilersOwn(Member member) {
        Class<?> in = member.getDeclaringClass();
        if (!(member instanceof Method method)) return false;
        if (in.isRecord()) return Modifier.isFinal(method.getModifiers()) && method.getName().matches("equals|toString");
        String signature = method.getName() + List.of(method.getParameterTypes());
        return in.isEnum() && List.of("values[]", "valueOf[class java.lang.String]").contains(signature);
    }

    private void add(Operation operation, boolean isTarget, int depth) {
        if (!operation.parameters().stream().allMatch(access::allows)) return;
        if (operations.putIfAbsent(operation, isTarget) == null) {
            operation.parameters().forEach(each -> want(each, depth + 1));
        }
    }

    private void want(WantedType want, int depth) {
        if (!WantedType.isScalar(want.raw()) && wants.putIfAbsent(want, depth) == null && !want.isFromSubject()) {
            open.add(want);
        }
    }

    private void supply(WantedType want) {
        int depth = wants.get(want);
        Class<?> raw = want.raw();
        boolean isOurs = !WantedType.isOfJdk(raw) && !raw.isArray();
        List<Operation> found = new ArrayList<>(StandardTypes.makers(want, literals));
        if (raw != Object.class && !raw.isArray()) found.addAll(constants(want));
        if (isOurs || found.isEmpty() && !raw.isAssignableFrom(String.class)) {
            found.addAll(makers(want, depth));
            StandardTypes.lambda(want).ifPresent(found::add);
            if (isOurs && found.isEmpty()) found.addAll(Stub.makers(raw, access));
        }
        if (isOurs && depth < DEEPEST) found.addAll(modifiers(want));
        // A subtype that the subject tests for has setters of its own, as an array has among the nodes of a document.
        for (Class<?> type : isOurs && depth == 1 ? loaded(mentions.tested) : List.<Class<?>>of()) {
            if (raw.isAssignableFrom(type)) want(TypeArguments.instance(type, List.of()), depth + 1);
        }
        StandardTypes.MODIFIERS.stream().filter(each -> each.owner() == raw).forEach(found::add);
        // Far from the subject, only what needs nothing more of the library.
        found.stream()
                .filter(each -> depth < DEEPEST || !isOurs || each.cost() == 0)
                .forEach(each -> add(each, false, depth));
    }

    private List<Operation> constants(WantedType want) {
        Stream<Class<?>> holders = WantedType.isOfJdk(want.raw()) ? Stream.of(want.raw()) : classes.stream();
        Predicate<Member> fits = member -> member instanceof Field field && isStatic(field)
                && Modifier.isFinal(field.getModifiers()) && want.raw().isAssignableFrom(field.getType());
        return holders.filter(access::allows)
                .flatMap(type -> access.declared(type, fits).stream().map(member -> Operation.of(type, member)))
                .filter(each -> want.takes(each.gives()))
                .limit(want.raw().isEnum() ? MAX_CONSTANTS : MAX_MAKERS)
                .toList();
    }

    /** The simplest of each class's ways first, so that no one subtype crowds out the others. */
    private List<Operation> makers(WantedType want, int depth) {
        List<List<Operation>> byClass = new ArrayList<>();
        for (Class<?> type : classes) {
            List<Operation> ways = access.declared(type, member -> makes(member, want.raw())).stream()
                    .map(member -> Operation.of(type, member, want.items()))
                    .filter(each -> want.takes(each.gives()))
                    .filter(each -> each.parameters().stream().noneMatch(Catalogue::isOutside))
                    .sorted(Comparator.comparingLong(Operation::cost))
                    .toList();
            if (!ways.isEmpty()) byClass.add(ways);
        }
        byClass.sort(Comparator.comparingInt(ways -> remoteness(ways.get(0), want)));
        List<Operation> found = new ArrayList<>();
        byClass.stream().filter(ways -> ways.get(0).owner() == want.raw()).forEach(found::addAll);
        for (int rank = 0; rank < MAX_MAKERS; rank++) {
            for (List<Operation> ways : byClass) if (rank < ways.size()) found.add(ways.get(rank));
        }
        // Getters are a last resort: they need an object of another class, and often give null.
        if (found.stream().filter(each -> !each.kind().equals("call")).distinct().count() >= ENOUGH_MAKERS) {
            found.removeIf(each -> each.kind().equals("call") && each.owner().getEnclosingClass() != want.raw());
        }
        return found.stream().distinct().limit(depth == 1 ? 2 * MAX_MAKERS : MAX_MAKERS / 2).toList();
    }

    /** No test is given a file or an address. */
    private static boolean isOutside(WantedType want) {
        return OUTSIDE.matcher(want.raw().getName()).matches();
    }

    private int remoteness(Operation maker, WantedType want) {
        if (maker.owner().getEnclosingClass() == want.raw()) return 0; // Its builder.
        boolean isMentioned = mentions.tested.contains(maker.returns().getName());
        return (isMentioned ? 1 : 2) + (int) maker.cost() + (maker.kind().equals("call") ? 2 : 0);
    }

    private static boolean makes(Member member, Class<?> wanted) {
        if (member instanceof Constructor<?>) return wanted.isAssignableFrom(member.getDeclaringClass());
        return member instanceof Method method && wanted.isAssignableFrom(method.getReturnType())
                && (isStatic(method) || !wanted.isAssignableFrom(method.getDeclaringClass()));
    }

    /** Setters, and the methods of builders and of immutable values that return their own kind. */
    private List<Operation> modifiers(WantedType want) {
        Class<?> type = want.raw();
        return access.members(type).stream()
                .filter(member -> !isStatic(member) && !WantedType.isOfJdk(member.getDeclaringClass()))
                .filter(member -> changes(type, member) && !bodies.setsGlobalState(member))
                .map(member -> Operation.of(type, member, want.items()))
                .sorted(Comparator.comparing((Operation each) -> !CHANGES.matcher(each.name()).matches())
                                .thenComparingLong(Operation::cost))
                .limit(mentions.used.contains(type.getName()) ? 3 * MAX_MODIFIERS : MAX_MODIFIERS)
                .toList();
    }

    private static boolean changes(Class<?> type, Member member) {
        if (member instanceof Field) return !Modifier.isFinal(member.getModifiers());
        return member instanceof Method method
                && (method.getReturnType() == void.class
                        || method.getReturnType() == type && method.getParameterCount() > 0
                        || CHANGES.matcher(method.getName()).matches());
    }

    private static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    private List<Class<?>> loaded(Collection<String> names) {
        return names.stream().<Class<?>>map(this::load).filter(Objects::nonNull).filter(access::allows).toList();
    }

    private Class<?> load(String name) {
        try {
            Class<?> type = Step.type(name, library.plain);
            type.getCanonicalName(); // It may load the class around it.
            return type;
        } catch (ClassNotFoundException | LinkageError optionalDependency) {
            return null;
        }
    }
}
