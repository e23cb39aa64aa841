package shipping;

public record Parcel(int grams, boolean signedFor) {
    public static final int MAX_GRAMS = 30_000;

    public Parcel {
        if (grams < 1 || grams > MAX_GRAMS) {
            throw new IllegalArgumentException("weight out of range");
        }
    }
}
