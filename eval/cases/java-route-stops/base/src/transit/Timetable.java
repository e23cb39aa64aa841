package transit;

import java.util.Collections;
import java.util.List;

public final class Timetable {
    public static String outbound(Route route) {
        return route.code() + ": " + String.join(" > ", route.stops());
    }

    public static String inbound(Route route) {
        List<String> stops = route.stops();
        Collections.reverse(stops);
        return route.code() + ": " + String.join(" > ", stops);
    }
}
