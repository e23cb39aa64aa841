package transit;

import java.util.ArrayList;
import java.util.List;

public final class Route {
    private final String code;
    private final List<String> stops;

    public Route(String code, List<String> stops) {
        if (stops.size() < 2) {
            throw new IllegalArgumentException("a route has at least two stops");
        }
        this.code = code;
        this.stops = new ArrayList<>(stops);
    }

    public String code() {
        return code;
    }

    /** The stops in outbound order. */
    public List<String> stops() {
        return new ArrayList<>(stops);
    }
}
