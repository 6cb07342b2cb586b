package codetrial;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The subject's class path. Each loader of it begins with new static state, from classes that are changed once. */
final class Library {
    private static final int MAX_CLASSES = 1500;

    final String subject;
    /** The subject and the classes nested in it. */
    final List<String> own;
    /** Of the subject's jar, with those in its package first. */
    final List<String> names;
    final Probes probes = new Probes();
    /** Loads the classes as they are, to be looked at and never initialised. */
    final URLClassLoader plain;

    private final Map<String, byte[]> changed = new ConcurrentHashMap<>();

    Library(String subject, List<String> path) throws IOException {
        this.subject = subject;
        List<URL> urls = new ArrayList<>();
        for (String jar : path) urls.add(Path.of(jar).toUri().toURL());
        plain = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        String near = subject.substring(0, subject.lastIndexOf('.') + 1);
        try (ZipFile jar = new ZipFile(path.get(0))) {
            names = jar.stream()
                    .map(ZipEntry::getName)
                    .filter(file -> file.endsWith(".class") && !file.contains("-"))
                    .map(file -> file.substring(0, file.length() - ".class".length()).replace('/', '.'))
                    .sorted(Comparator.comparing((String name) -> !isOwn(name))
                            .thenComparing(name -> !name.startsWith(near))
                            .thenComparing(name -> name))
                    .limit(MAX_CLASSES)
                    .toList();
        }
        own = names.stream().filter(this::isOwn).toList();
        // In this order, so that goals always get the same numbers.
        own.forEach(name -> changed.put(name, change(name)));
    }

    boolean isOwn(String name) {
        return name.equals(subject) || name.startsWith(subject + "$");
    }

    /** Null if the class is not on the path. */
    ClassNode read(String name) {
        String file = name.replace('.', '/') + ".class";
        if (plain.findResource(file) == null) return null;
        try (InputStream bytes = plain.getResourceAsStream(file)) {
            ClassNode type = new ClassNode();
            new ClassReader(bytes).accept(type, 0);
            return type;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    ClassLoader loader() {
        ClassLoader loader = new URLClassLoader(plain.getURLs(), plain.getParent()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (name.equals(Trace.class.getName())) return Trace.class;
                if (name.equals(Guard.class.getName())) return Guard.class;
                Guard.loads++;
                Work.charge(Work.CLASS_LOAD);
                byte[] bytes = name.contains(Stub.MARK)
                        ? Stub.classFile(name, plain)
                        : changed.computeIfAbsent(name, Library.this::change);
                return bytes == null ? super.findClass(name) : defineClass(name, bytes, 0, bytes.length);
            }
        };
        loader.setDefaultAssertionStatus(true); // As Maven and Gradle have it.
        return loader;
    }

    /** Null if the class is not on the path. A method that would grow past the JVM's limit is left as it is. */
    private byte[] change(String name) {
        Set<String> tooLarge = new HashSet<>();
        int goals = probes.goals.size();
        while (true) {
            ClassNode type = read(name);
            if (type == null) return null;
            for (MethodNode method : List.copyOf(type.methods)) {
                if (method.instructions.size() == 0 || tooLarge.contains(method.name + method.desc)) continue;
                if (isOwn(name)) probes.addTo(type, method);
                GuardInserter.addTo(method);
            }
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            type.accept(writer);
            try {
                return writer.toByteArray();
            } catch (MethodTooLargeException error) {
                if (!tooLarge.add(error.getMethodName() + error.getDescriptor())) throw error;
                probes.goals.subList(goals, probes.goals.size()).clear();
            }
        }
    }
}
