// LU across a batch: each lane of a vector holds another member, and pivots on its own.
#pragma once

class Lanes {
public:
  Lanes(const System *members, size_t count, double *work)
      : members_(members), count_(count), n_(members->size()), a_(packs(work)), lu_(a_ + n_ * n_),
        width_(members->is_inverse() ? n_ : n_ + 2), free_(lu_ + n_ * (width_ + 1)) {
    for (size_t j = 0; j < n_; ++j)
      probe_[j] = probe_entry(j);
    for (int lane = 0; lane < lanes; ++lane) {
      const ConstMatrix a = member(lane).a;
      for (size_t i = 0; i < n_; ++i)
        for (size_t j = 0; j < n_; ++j)
          work[(i * n_ + j) * lanes + lane] = a(i, j);
    }
  }

  // One step of refinement, which is enough for all but a few members.
  unsigned solve() {
    Pack *b = free_;
    Pack *x = b + n_;
    Pack *residual = x + n_;
    Pack *correction = residual + n_;
    for (int lane = 0; lane < lanes; ++lane)
      for (size_t i = 0; i < n_; ++i)
        b[i][lane] = member(lane).b(i, 0);

    // b and A p, for the even probe p, take part in the elimination as further columns.
    Pack least_product = splat(1);
    for (size_t i = 0; i < n_; ++i) {
      Pack product{};
      for (size_t j = 0; j < n_; ++j)
        product += (lu(i, j) = a(i, j)) * probe_[j];
      lu(i, n_) = b[i];
      lu(i, n_ + 1) = product;
      least_product = magnitude(product) < least_product ? magnitude(product) : least_product;
    }
    factor(Mask{});
    Pack *recovered = residual;
    Pack misses{}; // their sum, which a NaN reaches
    for (size_t i = n_; i-- > 0;) {
      x[i] = substitute_back(i, lu(i, n_), x);
      recovered[i] = substitute_back(i, lu(i, n_ + 1), recovered);
      misses += magnitude(recovered[i] - probe_[i]);
    }

    Pack largest{};
    for (size_t i = 0; i < n_; ++i) {
      Pack bound{};
      for (size_t j = 0; j < n_; ++j)
        bound += magnitude(a(i, j) * x[j]);
      Pack high{};
      Pack low{};
      for (size_t j = 0; j < n_; ++j)
        add_wide(a(i, j), x[j], grid_per_bound * bound, high, low);
      residual[i] = b[i] - high - low;
      require_passing(magnitude(residual[i]) + rounding_share * bound, b[i]);
      is_sound_ &= (b[i] == 0) | (magnitude(residual[i]) <= close_share * bound);
      largest = magnitude(x[i]) > largest ? magnitude(x[i]) : largest;
    }
    divide(permute(residual, correction));
    Pack most_moved{};
    for (size_t i = 0; i < n_; ++i) {
      const Pack moved = magnitude(correction[i]);
      is_sound_ &= moved <= last_change.overall * largest;
      is_sound_ &= moved <= last_change.worst * (magnitude(x[i]) + least_component * largest);
      x[i] += correction[i];
      most_moved = moved > most_moved ? moved : most_moved;
    }

    // What is left spills into the least component by less than 1e-10 of that.
    const Mask is_vouched = (misses <= sure_chance) & (least_product * largest >= least_term) &
                            (misses * most_moved <= 1e-10 * least_component * largest);
    if (bits_of(is_sound_ & ~is_vouched) != 0) {
      Pack *sizes = b;
      for (size_t i = 0; i < n_; ++i)
        sizes[i] = 0x1p-53 * magnitude(x[i]) + magnitude(correction[i]) + least_term;
      is_sound_ &= is_vouched | (recovers_graded_probe(sizes, residual, correction) &
                                 (last_change.overall * largest >= least_term));
    }
    return deliver(x, 1);
  }

  // Factors A^T, in order where A has the signs of I - Q.
  unsigned invert() {
    Mask in_order = ~Mask{};
    for (size_t i = 0; i < n_; ++i)
      for (size_t j = 0; j < n_; ++j) {
        lu(j, i) = a(i, j);
        in_order &= i == j ? a(i, j) > 0 : a(i, j) <= 0;
      }
    factor(in_order);

    Pack *inverse = free_;
    Pack *probed = inverse + n_ * n_;
    std::fill_n(probed, n_, Pack{});
    for (size_t i = 0; i < n_; ++i) {
      Pack *row = inverse + i * n_;
      for (size_t j = 0; j < n_; ++j)
        row[j] = origin(j) == static_cast<double>(i) ? splat(1) : Pack{};
      divide(row);
      for (size_t j = 0; j < n_; ++j)
        probed[j] += probe_[i] * row[j];
    }
    for (size_t j = 0; j < n_; ++j) {
      const Pack probe = splat(probe_[j]);
      Pack product{}; // apart from the probe, which huge terms would absorb
      for (size_t i = 0; i < n_; ++i)
        product += probed[i] * a(i, j);
      is_sound_ &= magnitude(probe - product) <= inverse_tolerance;
    }
    return deliver(inverse, n_);
  }

private:
  // Spare lanes repeat the last member.
  const System &member(size_t lane) const { return members_[std::min(lane, count_ - 1)]; }
  Pack &a(size_t i, size_t j) const { return a_[i * n_ + j]; }
  // The diagonal ends up with the pivots' reciprocals.
  Pack &lu(size_t i, size_t j) const { return lu_[i * (width_ + 1) + j]; }
  Pack &origin(size_t i) const { return lu(i, width_); }

  static unsigned bits_of(Mask mask) { return nonzero_lanes(Pack(mask)); }

  void bring_up_pivots(size_t k, Mask in_order) {
    Pack best = in_order ? splat(HUGE_VAL) : magnitude(lu(k, k));
    Mask chosen{};
    for (size_t i = k + 1; i < n_; ++i) {
      const Mask is_better = magnitude(lu(i, k)) > best;
      best = is_better ? magnitude(lu(i, k)) : best;
      chosen = is_better ? Mask{} + static_cast<std::int64_t>(i) : chosen;
    }
    unsigned rows = 0;
    for (int lane = 0; lane < lanes; ++lane)
      rows |= 1U << chosen[lane];
    for (rows &= ~1U; rows != 0; rows &= rows - 1) {
      const int i = __builtin_ctz(rows);
      const Mask swaps = chosen == i;
      Pack *top = &lu(k, 0);
      Pack *other = &lu(i, 0);
      for (size_t j = 0, width = width_; j <= width; ++j) {
        const Pack entry = top[j];
        top[j] = swaps ? other[j] : entry;
        other[j] = swaps ? entry : other[j];
      }
    }
  }

  void factor(Mask in_order) {
    const size_t n = n_;
    const size_t width = width_;
    for (size_t i = 0; i < n; ++i)
      origin(i) = splat(static_cast<double>(i));
    for (size_t k = 0; k < n; ++k) {
      bring_up_pivots(k, in_order);
      Pack *top = &lu(k, 0);
      is_sound_ &= (in_order ? top[k] : magnitude(top[k])) > 0;
      const Pack reciprocal = top[k] = 1 / top[k];
      for (size_t i = k + 1; i < n; ++i) {
        Pack *row = top + (i - k) * (width + 1);
        const Pack multiplier = row[k] *= reciprocal;
        for (size_t j = k + 1; j < width; ++j)
          row[j] -= multiplier * top[j];
      }
    }
  }

  Pack *permute(const Pack *from, Pack *to) const {
    for (size_t i = 0; i < n_; ++i)
      for (int lane = 0; lane < lanes; ++lane)
        to[i][lane] = from[static_cast<int>(origin(i)[lane])][lane];
    return to;
  }

  void divide(Pack *x) const {
    const size_t n = n_;
    for (size_t i = 1; i < n; ++i) {
      const Pack *row = &lu(i, 0);
      Pack value = x[i];
      for (size_t j = 0; j < i; ++j)
        value -= row[j] * x[j];
      x[i] = value;
    }
    for (size_t i = n; i-- > 0;)
      x[i] = substitute_back(i, x[i], x);
  }

  Pack substitute_back(size_t i, Pack value, const Pack *x) const {
    const Pack *row = &lu(i, 0);
    for (size_t j = n_ - 1; j > i; --j)
      value -= row[j] * x[j];
    return value * row[i];
  }

  Mask recovers_graded_probe(const Pack *sizes, Pack *product, Pack *recovered) const {
    for (size_t i = 0; i < n_; ++i) {
      product[i] = Pack{};
      for (size_t j = 0; j < n_; ++j)
        product[i] += a(i, j) * (sizes[j] * probe_[j]);
    }
    divide(permute(product, recovered));
    Mask recovers = ~Mask{};
    for (size_t j = 0; j < n_; ++j)
      recovers &= magnitude(recovered[j] - sizes[j] * probe_[j]) < sure_chance * sizes[j];
    return recovers;
  }

  void require_passing(Pack residual, Pack b) {
    is_sound_ &= residual <= residual_tolerance * (b != 0 ? magnitude(b) : splat(1));
    is_sound_ &= residual < HUGE_VAL;
  }

  unsigned deliver(const Pack *result, size_t columns) const {
    const unsigned sound = bits_of(is_sound_);
    for (size_t lane = 0; lane < count_; ++lane)
      if ((sound >> lane & 1) != 0) {
        const Matrix x = members_[lane].x;
        for (size_t i = 0; i < x.rows; ++i)
          for (size_t j = 0; j < columns; ++j)
            x(i, j) = result[i * columns + j][lane];
      }
    return sound;
  }

  const System *members_;
  size_t count_, n_;
  Pack *a_, *lu_;
  size_t width_; // of lu, before the column of origins
  Pack *free_;
  double probe_[most_lane_rows];
  Mask is_sound_ = ~Mask{};
};

inline unsigned solve_lanes(const System *members, size_t count, double *work) {
  Lanes group(members, count, work);
  return members->is_inverse() ? group.invert() : group.solve();
}
