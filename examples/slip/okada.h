/* Surface displacement from slip on a buried rectangle in an elastic half-space, with Poisson's
 * ratio 1/4. Okada (1985), Bull. Seismol. Soc. Am. 75, 1135-1154, equations 24 to 30. */
#ifndef OKADA_H
#define OKADA_H

#ifdef __cplusplus
extern "C" {
#endif

/* x runs along strike and z up. The lower edge runs from (0, 0, -depth) to (length, 0, -depth), and
 * the rectangle rises from it towards +y. */
struct rectangle {
  double depth, dip, length, width; /* dip in radians */
};

/* In x, y and z, for unit slip that is left-lateral, and for unit slip that is reverse. */
struct displacement {
  double strike_slip[3], dip_slip[3];
};

struct displacement okada(struct rectangle fault, double x, double y);

#ifdef __cplusplus
}
#endif
#endif
