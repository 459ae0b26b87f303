#include "okada.h"

#include <gsl/gsl_math.h>
#include <math.h>

static const double stiffness = 0.5; /* mu / (lambda + mu) */

/* The paper's symbols at one corner. y and d stand for its y-tilde and d-tilde. */
struct corner {
  double xi, eta, q, sine, cosine, r, y, d;
};

struct integrals {
  double i1, i2, i3, i4, i5;
};

/* Where R + eta = 0, the paper's rule replaces this and drops the terms in 1 / (R + eta). */
static double log_r_eta(struct corner c) {
  return c.r + c.eta == 0 ? -log(c.r - c.eta) : log(c.r + c.eta);
}

static struct integrals dipping(struct corner c) {
  const double x = hypot(c.xi, c.q);
  const double tangent = c.sine / c.cosine;
  struct integrals i = {0, 0, 0, 0, 0};
  if (c.xi != 0)
    i.i5 = stiffness * 2 / c.cosine *
           atan((c.eta * (x + c.q * c.cosine) + x * (c.r + x) * c.sine) /
                (c.xi * (c.r + x) * c.cosine));
  i.i4 = stiffness / c.cosine * (log(c.r + c.d) - c.sine * log_r_eta(c));
  i.i3 = stiffness * (c.y / (c.cosine * (c.r + c.d)) - log_r_eta(c)) + tangent * i.i4;
  i.i2 = -stiffness * log_r_eta(c) - i.i3;
  i.i1 = -stiffness * c.xi / (c.cosine * (c.r + c.d)) - tangent * i.i5;
  return i;
}

static struct integrals vertical(struct corner c) {
  const double rd = c.r + c.d;
  struct integrals i;
  i.i5 = -stiffness * c.xi * c.sine / rd;
  i.i4 = -stiffness * c.q / rd;
  i.i3 = stiffness / 2 * (c.eta / rd + c.y * c.q / (rd * rd) - log_r_eta(c));
  i.i2 = -stiffness * log_r_eta(c) - i.i3;
  i.i1 = -stiffness / 2 * c.xi * c.q / (rd * rd);
  return i;
}

static void add_corner(struct corner c, double sign, struct displacement *u) {
  const struct integrals i = c.cosine == 0 ? vertical(c) : dipping(c);
  const double angle = c.q == 0 ? 0 : atan(c.xi * c.eta / (c.q * c.r));
  const double along = c.r + c.eta == 0 ? 0 : c.q / (c.r * (c.r + c.eta));
  const double across = c.q / (c.r * (c.r + c.xi));
  const double k = -sign / (2 * M_PI);

  u->strike_slip[0] += k * (c.xi * along + angle + i.i1 * c.sine);
  u->strike_slip[1] += k * (c.y * along + c.r * along * c.cosine + i.i2 * c.sine);
  u->strike_slip[2] += k * (c.d * along + c.r * along * c.sine + i.i4 * c.sine);
  u->dip_slip[0] += k * (c.q / c.r - i.i3 * c.sine * c.cosine);
  u->dip_slip[1] += k * (c.y * across + c.cosine * angle - i.i1 * c.sine * c.cosine);
  u->dip_slip[2] += k * (c.d * across + c.sine * angle - i.i5 * c.sine * c.cosine);
}

/* f(x, p) - f(x, p - W) - f(x - L, p) + f(x - L, p - W) */
struct displacement okada(struct rectangle fault, double x, double y) {
  struct displacement u = {{0, 0, 0}, {0, 0, 0}};
  struct corner c;
  c.sine = sin(fault.dip);
  c.cosine = fabs(cos(fault.dip)) < 1e-8 ? 0 : cos(fault.dip);
  c.q = y * c.sine - fault.depth * c.cosine;
  const double p = y * c.cosine + fault.depth * c.sine;

  for (int far = 0; far < 2; ++far)
    for (int top = 0; top < 2; ++top) {
      c.xi = x - far * fault.length;
      c.eta = p - top * fault.width;
      c.r = sqrt(c.xi * c.xi + c.eta * c.eta + c.q * c.q);
      c.y = c.eta * c.cosine + c.q * c.sine;
      c.d = c.eta * c.sine - c.q * c.cosine;
      add_corner(c, far == top ? 1 : -1, &u);
    }
  return u;
}
