package codetrial;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Makes the subject call `Trace`. No probe adds a jump, so the stack map frames hold and no class need be loaded. */
final class Probes implements Opcodes {
    /**
     * A way into a method or out of a fork; or a `return`, a `throw` or the end of a branch, since JaCoCo counts no
     * code that an exception has cut short.
     */
    record Goal(String method, int line, String outcome, List<Integer> parents) {}

    /** One that spoils a value, by its kind: "call", "result", "field" or "arithmetic". */
    record Mutant(int line, String kind) {}

    private static final String OBJECT = "Ljava/lang/Object;";
    private static final Set<String> MATCHES =
            Set.of("equals", "equalsIgnoreCase", "startsWith", "endsWith", "contains");
    private static final Set<String> LOOK_UPS = Set.of("get", "containsKey", "contains");
    private static final Type[] NUMBERS = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE};

    final List<Goal> goals = new ArrayList<>();
    /** Their numbers count down from -2, apart from those of jumps. */
    final List<Mutant> mutants = new ArrayList<>();
    private InsnList code;

    void addTo(ClassNode type, MethodNode method) {
        // An initialiser runs once, so no test can be said to reach it.
        if (method.name.equals("<clinit>") || (method.access & ACC_BRIDGE) != 0) return;
        code = method.instructions;
        AbstractInsnNode[] original = code.toArray();
        addGoals(new Flow(method), SpaceDescription.key(type.name, method.name, method.desc));
        for (AbstractInsnNode instruction : original) {
            addMutant(instruction, method);
            if (instruction instanceof MethodInsnNode called && canBeLeftOut(type, called)) addOmission(type, called);
        }
    }

    /** The guards must see the calls that they forbid, and some of the JDK's methods ask who called them. */
    private static boolean canBeLeftOut(ClassNode type, MethodInsnNode called) {
        return called.desc.endsWith(")V") && !called.name.equals("<init>") && (type.access & ACC_INTERFACE) == 0
                && GuardInserter.guardFor(called.owner, called.name, called.desc) == null
                && !called.owner.matches("java/lang/(reflect|invoke)/.*");
    }

    /** A mutant leaves out one call of a void method. That takes a jump, so the call moves to a method of its own. */
    private void addOmission(ClassNode type, MethodInsnNode called) {
        int mutant = newMutant(called, "call");
        String receiver = called.getOpcode() == INVOKESPECIAL ? type.name : called.owner;
        String descriptor = called.getOpcode() == INVOKESTATIC
                ? called.desc
                : "(" + Type.getObjectType(receiver).getDescriptor() + called.desc.substring(1);
        MethodNode moved = new MethodNode(ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, "call$" + -mutant, descriptor, null, null);
        LabelNode end = new LabelNode();
        moved.instructions.add(call("mutated", "(I)Z", mutant));
        moved.instructions.add(new JumpInsnNode(IFNE, end));
        int slot = 0;
        for (Type each : Type.getArgumentTypes(descriptor)) {
            moved.visitVarInsn(each.getOpcode(ILOAD), slot);
            slot += each.getSize();
        }
        moved.visitMethodInsn(called.getOpcode(), called.owner, called.name, called.desc, called.itf);
        moved.instructions.add(end);
        if ((type.version & 0xFFFF) >= V1_6) moved.visitFrame(F_SAME, 0, null, 0, null); // Older classes have no frames.
        moved.visitInsn(RETURN);
        type.methods.add(moved);
        code.set(called, new MethodInsnNode(INVOKESTATIC, type.name, moved.name, descriptor));
    }

    private void addGoals(Flow flow, String method) {
        int[] first = new int[flow.sites.size() + 1];
        first[0] = goals.size();
        for (int site = 0; site < flow.sites.size(); site++) {
            first[site + 1] = first[site] + Math.max(1, flow.ways.get(site).size());
        }
        Map<Flow.Edge, AbstractInsnNode> lastCalls = flow.lastCalls();
        for (AbstractInsnNode entry : flow.ways.get(0)) {
            AbstractInsnNode start = firstFrom(entry);
            int goal = goals.size();
            if (goal == first[0]) goals.add(new Goal(method, line(start), "entered", List.of()));
            else goals.add(new Goal(method, line(start), "caught", List.of(first[0])));
            // A frame may name an object by the label before its `new`, so nothing may come between those two.
            if (start.getOpcode() == NEW) code.insert(start, call("reach", "(I)V", goal));
            else code.insertBefore(start, call("reach", "(I)V", goal));
        }
        for (int site = 1; site < flow.sites.size(); site++) {
            AbstractInsnNode at = flow.sites.get(site);
            List<Integer> parents = flow.controls(site).stream().map(edge -> first[edge.site()] + edge.way()).toList();
            if (Flow.ends(at)) goals.add(new Goal(method, line(at), "reached", parents));
            for (AbstractInsnNode way : flow.ways.get(site)) {
                goals.add(new Goal(method, line(at), "goes on to line " + line(firstFrom(way)), parents));
            }
            if (at instanceof JumpInsnNode jump) probeJump(jump, first[site]);
            else if (Flow.ends(at)) code.insertBefore(at, call("reach", "(I)V", first[site]));
            else probeSwitch(at, flow.ways.get(site), first[site]);
        }
        lastCalls.forEach((edge, last) -> {
            code.insert(last, call("reach", "(I)V", goals.size()));
            goals.add(new Goal(method, line(last), "returns", List.of(first[edge.site()] + edge.way())));
        });
    }

    private void probeJump(JumpInsnNode jump, int goal) {
        int opcode = jump.getOpcode();
        boolean ofObjects = opcode >= IF_ACMPEQ;
        if (opcode <= IFLE) probeComparison(jump.getPrevious());
        if (opcode <= IFLE || opcode >= IFNULL) {
            code.insertBefore(jump, new InsnNode(ofObjects ? ACONST_NULL : ICONST_0));
        }
        int firstOfItsKind = opcode >= IFNULL ? IFNULL : ofObjects ? IF_ACMPEQ : opcode <= IFLE ? IFEQ : IF_ICMPEQ;
        String descriptor = ofObjects ? "(" + OBJECT + OBJECT + "II)Z" : "(IIII)Z";
        code.insertBefore(jump, call("jumps", descriptor, opcode - firstOfItsKind + IF_ICMPEQ, goal));
        jump.setOpcode(IFNE);
    }

    private void probeComparison(AbstractInsnNode at) {
        int opcode = at.getOpcode();
        if (opcode >= LCMP && opcode <= DCMPG) {
            int unordered = opcode == FCMPL || opcode == DCMPL ? -1 : 1;
            if (opcode == LCMP) code.insertBefore(at, call("compare", "(JJ)I"));
            else code.insertBefore(at, call("compare", opcode <= FCMPG ? "(FFI)I" : "(DDI)I", unordered));
            code.remove(at);
        } else if (at instanceof MethodInsnNode asked && MATCHES.contains(asked.name) && isOnTwoObjects(asked)) {
            showOperands(asked, "matches");
        }
    }

    private void probeSwitch(AbstractInsnNode at, List<AbstractInsnNode> ways, int first) {
        int[] keys;
        List<LabelNode> labels;
        if (at instanceof TableSwitchInsnNode table) {
            keys = IntStream.rangeClosed(table.min, table.max).toArray();
            labels = table.labels;
        } else {
            keys = ((LookupSwitchInsnNode) at).keys.stream().mapToInt(key -> key).toArray();
            labels = ((LookupSwitchInsnNode) at).labels;
        }
        code.insertBefore(at, new InsnNode(DUP));
        code.insertBefore(at, call("switches", "(II)V", Trace.SWITCHES.size()));
        int[] ofKeys = labels.stream().mapToInt(label -> first + ways.indexOf(label)).toArray();
        Trace.SWITCHES.add(new Trace.Cases(keys, ofKeys, first));
    }

    /** A mutant spoils one value that is computed, stored in a field, or returned. */
    private void addMutant(AbstractInsnNode at, MethodNode method) {
        int opcode = at.getOpcode();
        if (opcode >= IADD && opcode <= DNEG) code.insert(at, spoil(at, NUMBERS[(opcode - IADD) % 4]));
        else if (opcode >= ISHL && opcode <= LXOR) code.insert(at, spoil(at, NUMBERS[(opcode - ISHL) % 2]));
        else if (opcode >= IRETURN && opcode <= ARETURN) spoilResult(at, Type.getReturnType(method.desc));
        else if (at instanceof IincInsnNode step) code.insert(at, spoilVariable(step));
        else if (at instanceof FieldInsnNode field && opcode == PUTFIELD) {
            code.insertBefore(at, probe("value", Type.getType(field.desc), newMutant(at, "field")));
        } else if (at instanceof MethodInsnNode asked && LOOK_UPS.contains(asked.name) && isOnTwoObjects(asked)) {
            if (asked.owner.matches("java/util/\\w*(Map|Set|List)")) showOperands(asked, "looksUp");
        }
    }

    private InsnList spoilVariable(IincInsnNode step) {
        InsnList probe = spoil(step, Type.INT_TYPE);
        probe.insert(new VarInsnNode(ILOAD, step.var));
        probe.add(new VarInsnNode(ISTORE, step.var));
        return probe;
    }

    /** As PIT does: one mutant returns nothing, zero or false, and another returns true. */
    private void spoilResult(AbstractInsnNode at, Type type) {
        code.insertBefore(at, probe("emptied", type, newMutant(at, "result")));
        if (type.getSort() == Type.BOOLEAN) code.insertBefore(at, probe("affirmed", type, newMutant(at, "result")));
    }

    private InsnList spoil(AbstractInsnNode at, Type type) {
        return probe("value", type, newMutant(at, "arithmetic"));
    }

    private int newMutant(AbstractInsnNode at, String kind) {
        mutants.add(new Mutant(line(at), kind));
        return Trace.NO_MUTANT - mutants.size();
    }

    private static InsnList probe(String name, Type type, int mutant) {
        boolean isObject = type.getSort() >= Type.ARRAY;
        String held = isObject ? OBJECT : type.getSort() <= Type.INT ? "I" : type.getDescriptor();
        InsnList probe = call(name, "(" + held + "I)" + held, mutant);
        if (isObject) probe.add(new TypeInsnNode(CHECKCAST, type.getInternalName()));
        return probe;
    }

    private void showOperands(MethodInsnNode asked, String to) {
        code.insertBefore(asked, new InsnNode(DUP2));
        code.insertBefore(asked, call(to, "(" + OBJECT + OBJECT + ")V"));
    }

    private static boolean isOnTwoObjects(MethodInsnNode asked) {
        Type[] parameters = Type.getArgumentTypes(asked.desc);
        int wanted = asked.getOpcode() == INVOKESTATIC ? 2 : 1;
        return parameters.length == wanted
                && List.of(parameters).stream().allMatch(each -> each.getSort() >= Type.ARRAY);
    }

    private static InsnList call(String name, String descriptor, int... constants) {
        InsnList probe = new InsnList();
        for (int constant : constants) probe.add(new LdcInsnNode(constant));
        probe.add(new MethodInsnNode(INVOKESTATIC, "codetrial/Trace", name, descriptor));
        return probe;
    }

    /** Past the labels, frames and line numbers. */
    private static AbstractInsnNode firstFrom(AbstractInsnNode at) {
        return at.getOpcode() < 0 ? firstFrom(at.getNext()) : at;
    }

    private static int line(AbstractInsnNode at) {
        while (at != null && !(at instanceof LineNumberNode)) at = at.getPrevious();
        return at == null ? 0 : ((LineNumberNode) at).line;
    }
}
