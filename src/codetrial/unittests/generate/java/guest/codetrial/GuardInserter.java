package codetrial;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Makes every class on the path call `Guard`. This keeps suites sound; it is the box that keeps the machine safe. */
final class GuardInserter implements Opcodes {
    /** A suite runs outside the box, where a made-up name could be that of a real file, program or host. */
    private static final Pattern FORBIDDEN = Pattern.compile(String.join("|",
            "java/lang/System\\.(exit|load|set|clearProperty).*",
            "java/lang/(Runtime\\.(exit|halt|exec|load)|ProcessBuilder\\.start).*",
            "java/util/(Locale|TimeZone)\\.setDefault.*",
            "java/io/File\\.(delete|mkdir|create|rename|set|list|exists|is[DFH]|can|length|lastMod).*",
            "java/io/(File(In|Out)putStream|FileReader|FileWriter|RandomAccessFile)\\.<init>.*",
            "java/(io/Print\\w+|util/(Formatter|zip/ZipFile|jar/JarFile))\\.<init>\\(Ljava/(io/File|lang/String);.*",
            "java/util/(Scanner\\.<init>\\(Ljava/(io/File|nio/file/Path);|logging/(File|Socket)Handler\\.<init>).*",
            "java/(nio/file/Files|nio/channels/\\w*(File|Socket|Datagram)Channel|util/prefs/\\w+|awt/Desktop)\\..*",
            "java/net/(\\w*Socket\\.|InetAddress\\.get|URL\\.(open|getContent)|http/).*"));

    private static final Pattern UNSTEADY = Pattern.compile(String.join("|",
            "java/lang/(System\\.(currentTimeMillis|nanoTime|getPropert|getenv)|Runtime\\.|Math\\.random).*",
            "java/util/(Date|GregorianCalendar)\\.<init>\\((\\)|L).*",
            "java/(time/.*\\.now|util/UUID\\.randomUUID|util/Collections\\.shuffle)\\(.*",
            "java/(util/Random|util/concurrent/ThreadLocalRandom|security/SecureRandom)\\.(next|ints|longs|doubles).*",
            "java/util/concurrent/\\w*Executor\\w*\\.(submit|execute).*",
            "java/lang/Thread\\.start.*"));

    private static final String CALENDAR = "java/util/Calendar";
    private static final Set<String> OVERWRITES = Set.of("clear()V", "setTime(Ljava/util/Date;)V", "setTimeInMillis(J)V");

    private static final Map<String, String> GUARDS = new ConcurrentHashMap<>();

    private GuardInserter() {}

    static void addTo(MethodNode method) {
        Set<LabelNode> behind = new HashSet<>();
        for (AbstractInsnNode at : method.instructions.toArray()) {
            if (at instanceof LabelNode label) behind.add(label);
            // What is loaded from a variable is only thrown again, as after a `finally` block.
            if (at.getOpcode() == ATHROW && at.getPrevious().getOpcode() != ALOAD) {
                method.instructions.insertBefore(at, new InsnNode(DUP));
                method.instructions.insertBefore(at, call("throwing", "(Ljava/lang/Throwable;)V"));
            }
            if (at instanceof MethodInsnNode asked && asked.owner.equals("java/lang/System") && asked.name.equals("getProperty")) {
                asked.owner = "codetrial/Guard";
            }
            if (at instanceof MethodInsnNode called && called.owner.equals(CALENDAR) && watch(method, called)) continue;
            MethodInsnNode guard = guardBefore(at, behind);
            if (guard != null) method.instructions.insertBefore(at, guard);
        }
        method.instructions.insert(call("step", "()V"));
    }

    /** A new calendar holds the present time until it is overwritten. False if the call does neither. */
    private static boolean watch(MethodNode method, MethodInsnNode called) {
        String receiver = "(L" + CALENDAR + ";";
        if (called.name.equals("getInstance")) {
            method.instructions.insert(called, call("made", receiver + ")V"));
            method.instructions.insert(called, new InsnNode(DUP));
            return true;
        }
        if (called.getOpcode() != INVOKEVIRTUAL || !OVERWRITES.contains(called.name + called.desc)) return false;
        method.instructions.set(called, call(called.name, receiver + called.desc.substring(1)));
        return true;
    }

    private static MethodInsnNode guardBefore(AbstractInsnNode at, Set<LabelNode> behind) {
        if (at instanceof JumpInsnNode jump) return behind.contains(jump.label) ? call("step", "()V") : null;
        if (at.getOpcode() == NEWARRAY || at.getOpcode() == ANEWARRAY) return call("allocate", "(I)I");
        if (at instanceof FieldInsnNode field && field.owner.equals("java/lang/System") && field.name.equals("in")) {
            return call("forbid", "()V"); // Here it is empty, and in a build it may block.
        }
        if (at instanceof MethodInsnNode called) return guardFor(called.owner, called.name, called.desc);
        if (!(at instanceof InvokeDynamicInsnNode made)) return null;
        // A method reference is called from a class that the JVM makes, so its guard goes where it is made.
        for (Object argument : made.bsmArgs) {
            if (argument instanceof Handle named) return guardFor(named.getOwner(), named.getName(), named.getDesc());
        }
        return null;
    }

    static MethodInsnNode guardFor(String owner, String method, String descriptor) {
        if (!owner.startsWith("java/")) return null;
        if (owner.equals(CALENDAR)) return call(method.equals("getInstance") ? "waver" : "readCalendar", "()V");
        String name = owner + "." + method + descriptor;
        String guard = GUARDS.computeIfAbsent(name,
                any -> FORBIDDEN.matcher(name).matches() ? "forbid" : UNSTEADY.matcher(name).matches() ? "waver" : "");
        return guard.isEmpty() ? null : call(guard, "()V");
    }

    private static MethodInsnNode call(String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, "codetrial/Guard", name, descriptor);
    }
}
