import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.Set;
import javax.management.ObjectName;

/** {@code Load JOURNAL CLASS METHOD}: calls a method that takes no arguments. Java 8 or later. */
public final class Load {
    private static OutputStream journal;

    public static void main(String[] arguments) throws Exception {
        journal = new FileOutputStream(arguments[0], true);
        for (String image : images()) note("own", image);
        note("home", System.getProperty("java.home"));
        note("machine", System.getProperty("os.arch"));
        note("program", "Java " + System.getProperty("java.version"));
        try {
            call(Class.forName(arguments[1]), arguments[2]);
        } catch (InvocationTargetException wrapper) {
            note("error", describe(wrapper.getCause(), 0));
        } catch (Throwable error) {
            note("error", describe(error, 0));
        }
        for (String image : images()) note("image", image);
        note("done", "");
        Runtime.getRuntime().halt(0);
    }

    private static void call(Class<?> type, String name) throws ReflectiveOperationException {
        if (name.equals("<init>")) {
            construct(type);
        } else if (!name.equals("<clinit>")) {
            Method method = type.getDeclaredMethod(name);
            method.setAccessible(true);
            method.invoke(Modifier.isStatic(method.getModifiers()) ? null : construct(type));
        }
    }

    private static Object construct(Class<?> type) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    /** The error with all that led to it, root first. */
    private static String describe(Throwable error, int depth) {
        if (error == null || depth > 8) return "";
        StringBuilder text = new StringBuilder(describe(error.getCause(), depth + 1));
        for (Throwable other : error.getSuppressed()) text.append(describe(other, depth + 4));
        return text.append(error).append('\n').toString();
    }

    /** HotSpot answers with dyld's list on macOS, and with the memory map on Linux. */
    private static Set<String> images() throws Exception {
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        Object list = ManagementFactory.getPlatformMBeanServer()
                .invoke(commands, "vmDynlibs", null, null);
        Set<String> images = new LinkedHashSet<>();
        for (String line : list.toString().split("\n")) {
            int start = line.indexOf('/');
            if (start >= 0 && !line.matches("\\S+ [r-][w-]-[ps] .*")) {
                images.add(line.substring(start).replaceFirst(" \\(deleted\\)$", ""));
            }
        }
        return images;
    }

    private static void note(String event, String text) throws IOException {
        String line = event + "\t" + text.replace('\n', '\f') + "\n";
        journal.write(line.getBytes(StandardCharsets.UTF_8));
    }
}
