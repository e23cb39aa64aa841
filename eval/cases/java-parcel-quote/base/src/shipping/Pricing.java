package shipping;

import java.util.Objects;

public final class Pricing {
    private static final int BASE_CENTS = 350;
    private static final int CENTS_PER_STARTED_KILO = 90;
    private static final int SIGNATURE_CENTS = 200;

    /** The price of sending the parcel, in cents. */
    public static int price(Parcel parcel) {
        Objects.requireNonNull(parcel, "parcel");
        if (parcel.grams() < 1 || parcel.grams() > Parcel.MAX_GRAMS) {
            throw new IllegalArgumentException("weight out of range");
        }
        int kilos = (parcel.grams() + 999) / 1000;
        int cents = BASE_CENTS + kilos * CENTS_PER_STARTED_KILO;
        if (parcel.signedFor()) {
            cents += SIGNATURE_CENTS;
        }
        return cents;
    }
}
