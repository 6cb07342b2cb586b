package codetrial;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Tells the host what there is to call and to cover, in the shape that operations.py gives. */
final class SpaceDescription {
    private static final int MAX_BORROWED = 200;
    private static final List<Class<?>> LITERALS = List.of(String.class, Integer.class, Double.class, Boolean.class);

    final List<Object> recipes = new ArrayList<>();

    private final Set<String> generic = new LinkedHashSet<>();
    private final Library library;
    private final Access access;
    private final List<ClassNode> own;
    private final Mentions mentions;
    private final MethodBodies bodies;
    /** Methods are known by name and descriptor alone, which takes a call to reach every override. */
    private final Map<String, Set<String>> callees = new HashMap<>();

    SpaceDescription(Library library, Access access) {
        this.library = library;
        this.access = access;
        own = library.own.stream().map(library::read).toList();
        mentions = new Mentions(own);
        bodies = new MethodBodies(library);
    }

    Map<String, Object> take(ClassLoader loader) {
        List<ClassNode> near = mentions.used.stream()
                .filter(name -> !library.isOwn(name) && library.names.contains(name))
                .map(library::read)
                .filter(Objects::nonNull)
                .toList();
        own.forEach(this::readCalls);
        near.forEach(this::readCalls);
        Set<Object> constants = new LinkedHashSet<>(mentions.constants);
        new Mentions(near).constants.stream().limit(MAX_BORROWED).forEach(constants::add);

        Catalogue catalogue = new Catalogue(library, access, mentions, bodies);
        List<Object> moves = new ArrayList<>();
        for (Operation each : catalogue.operations.keySet()) {
            Step step;
            try {
                step = new Step(recipe(each), loader);
            } catch (ReflectiveOperationException | LinkageError optionalDependency) {
                continue;
            }
            recipes.add(recipe(each));
            moves.add(describe(each, step, catalogue));
        }
        return Map.of("operations", moves, "goals", library.probes.goals, "constants", List.copyOf(constants),
                "generic", List.copyOf(generic), "mutants", library.probes.mutants);
    }

    private static List<Object> recipe(Operation operation) {
        return List.of(operation.kind(), operation.owner().getName(), operation.name(),
                operation.member().stream().map(Class::getName).toList(),
                operation.parameters().stream().map(each -> each.raw().getName()).toList(),
                operation.returns().getName());
    }

    private Map<String, Object> describe(Operation operation, Step step, Catalogue catalogue) {
        Object member = step.member;
        boolean isTarget = catalogue.operations.get(operation);
        boolean isStub = operation.kind().equals("stub");
        Set<String> reached = new LinkedHashSet<>();
        if (isTarget && member instanceof Method method) {
            reach(method.getName() + Type.getMethodDescriptor(method), reached);
        }
        if (isTarget && member instanceof Constructor<?> made) {
            reach(key(Type.getInternalName(operation.owner()), "<init>", Type.getConstructorDescriptor(made)), reached);
        }
        boolean hasBody = isStub || operation.kind().equals("lambda");
        Stream<WantedType> served = catalogue.wants.keySet().stream().filter(want -> serves(operation, want, catalogue));
        Map<String, Object> facts = new HashMap<>(Map.ofEntries(
                Map.entry("recipe", recipe(operation)),
                Map.entry("kind", operation.kind()),
                Map.entry("owner", spelling(operation.owner())),
                Map.entry("name", isStub ? "" : operation.name()),
                Map.entry("parameters", parameters(operation, member)),
                Map.entry("returns", spelling(access.nameable(operation.returns()))),
                Map.entry("declared", source(operation.gives())),
                Map.entry("supertypes", List.copyOf(supertypes(operation.returns(), new LinkedHashSet<>()))),
                Map.entry("makes", served.map(WantedType::toString).toList()),
                Map.entry("is_target", isTarget),
                Map.entry("is_hidden", !access.allows(operation.returns())),
                Map.entry("is_deprecated", isDeprecated(operation.owner()) || isDeprecated(member)),
                Map.entry("overrides", hasBody ? overrides(operation.gives()) : List.of()),
                Map.entry("reaches", List.copyOf(reached))));
        if (member instanceof Executable code) {
            Overloads overloads = new Overloads(step.owner, code);
            facts.put("rivals", overloads.rivals().stream().map(each -> each.stream().map(this::spelt).toList()).toList());
            facts.put("is_public", Modifier.isPublic(code.getModifiers()));
            facts.put("is_variadic", code.isVarArgs());
            facts.put("can_spread", overloads.canSpread());
            facts.put("is_generic", code.getTypeParameters().length > 0);
            facts.put("throws", clause(code.getExceptionTypes()));
        }
        return facts;
    }

    private String spelt(Class<?> type) {
        return spelling(access.nameable(type));
    }

    private static boolean isDeprecated(Object element) {
        return element instanceof AnnotatedElement annotated && annotated.isAnnotationPresent(Deprecated.class);
    }

    private Set<String> supertypes(Class<?> type, Set<String> found) {
        if (type == null) return found;
        if (access.allows(type)) found.add(spelling(type));
        for (Class<?> each : type.getInterfaces()) supertypes(each, found);
        return supertypes(type.getSuperclass(), found);
    }

    /** Methods that differ only by their erasure are one in the source. */
    private List<Object> overrides(WantedType type) {
        var known = type.variables();
        Map<Object, WantedType> returned = new HashMap<>();
        Map<Object, Object> overrides = new LinkedHashMap<>();
        for (Method method : Stub.open(type.raw())) {
            boolean isErased = type.isRaw() || method.getTypeParameters().length > 0;
            Function<java.lang.reflect.Type, WantedType> resolved =
                    each -> isErased ? WantedType.of(WantedType.of(each, known).raw()) : WantedType.of(each, known);
            List<String> parameters = Arrays.stream(method.getGenericParameterTypes()).map(resolved).map(this::source).toList();
            Object key = List.of(method.getName(), parameters);
            WantedType returns = returned.merge(key, resolved.apply(method.getGenericReturnType()),
                    (one, other) -> one.raw().isAssignableFrom(other.raw()) ? other : one);
            overrides.put(key, List.of(source(returns), method.getName(), parameters));
        }
        return List.copyOf(overrides.values());
    }

    private String source(WantedType type) {
        Class<?> element = type.raw();
        while (element.isArray()) element = element.getComponentType();
        if (element.getTypeParameters().length > 0 && access.allows(element)) generic.add(spelling(element));
        type.items().forEach(this::source);
        return type.source(access);
    }

    private List<Object> parameters(Operation operation, Object member) {
        List<String> names = member instanceof Executable code ? bodies.parameterNames(code) : List.of();
        int unnamed = operation.parameters().size() - names.size();
        List<Object> described = new ArrayList<>();
        for (WantedType want : operation.parameters()) {
            String name = described.size() < unnamed ? "" : names.get(described.size() - unnamed);
            List<Class<?>> plain = WantedType.isPlain(want.raw())
                    ? List.of(want.raw())
                    : LITERALS.stream().filter(each -> !want.isFromSubject() && want.takes(WantedType.of(each))).toList();
            boolean isWrittenOut = operation.name().equals("literal") && member == null;
            String wanted = isWrittenOut || WantedType.isScalar(want.raw()) ? "" : want.toString();
            List<String> literals = plain.stream().map(SpaceDescription::spelling).toList();
            described.add(List.of(spelling(want.raw()), wanted, literals, source(want), SourceVersion.isName(name) ? name : ""));
        }
        return described;
    }

    private boolean serves(Operation operation, WantedType want, Catalogue catalogue) {
        Class<?> given = operation.gives().raw();
        if (want.isFromSubject()) return catalogue.operations.get(operation) && operation.gives().equals(want.exact());
        if (given.isPrimitive() || !want.takes(operation.gives())) return false;
        if (want.raw() != Object.class) return true;
        return catalogue.telling.stream().anyMatch(
                each -> each == Object.class ? given == each : each.isAssignableFrom(given));
    }

    private static String clause(Class<?>[] thrown) {
        if (!Arrays.stream(thrown).allMatch(Exception.class::isAssignableFrom)) return "Throwable";
        return Arrays.stream(thrown).allMatch(RuntimeException.class::isAssignableFrom) ? "" : "Exception";
    }

    /** With a slash after the package, so that the host can tell what to import. */
    static String spelling(Class<?> type) {
        if (type.isArray()) return spelling(type.getComponentType()) + "[]";
        String home = type.isPrimitive() ? "" : type.getPackageName();
        return home.isEmpty() ? type.getCanonicalName()
                              : home + "/" + type.getCanonicalName().substring(home.length() + 1);
    }

    static String key(String owner, String name, String descriptor) {
        return (name.equals("<init>") ? owner : name) + descriptor;
    }

    private void readCalls(ClassNode type) {
        for (MethodNode method : type.methods) {
            Set<String> called =
                    callees.computeIfAbsent(key(type.name, method.name, method.desc), any -> new LinkedHashSet<>());
            for (AbstractInsnNode at : method.instructions) {
                if (at instanceof MethodInsnNode call && !call.owner.startsWith("java/")) {
                    called.add(key(call.owner, call.name, call.desc));
                } else if (at instanceof InvokeDynamicInsnNode lambda) {
                    Arrays.stream(lambda.bsmArgs).filter(Handle.class::isInstance).map(Handle.class::cast)
                            .forEach(body -> called.add(key(body.getOwner(), body.getName(), body.getDesc())));
                }
            }
        }
    }

    private void reach(String method, Set<String> reached) {
        if (callees.containsKey(method) && reached.add(method)) {
            callees.get(method).forEach(each -> reach(each, reached));
        }
    }
}
