// Writes a synthetic earthquake as three problems for graft sample. Its Green's functions come from
// the full-space solution, which has no free surface.
#include "earthquake.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

using namespace kinematic;
namespace fs = std::filesystem;

constexpr const char *usage = "usage: kinematic-slip DIRECTORY [PATCHES]\n"
                              "PATCHES is 1 to 1000 (default 72).\n";

constexpr const char *origin_of_green = "# From the full-space solution of Aki and Richards: near, "
                                        "intermediate and far field, with no\n"
                                        "# free surface.\n";

void write(const fs::path &path, const std::string &text) {
  std::ofstream file(path);
  file << text;
  file.close();
  if (!file)
    throw std::system_error(errno, std::generic_category(), path.string());
}

std::string table(const std::vector<double> &values, size_t columns) {
  std::ostringstream text;
  text.precision(12);
  for (size_t k = 0; k < values.size(); ++k)
    text << values[k] << ((k + 1) % columns == 0 ? '\n' : ' ');
  return text.str();
}

std::string table(const std::vector<Complex> &values, size_t columns) {
  std::vector<double> parts;
  for (const Complex &value : values)
    parts.insert(parts.end(), {value.real, value.imaginary});
  return table(parts, 2 * columns);
}

void write_rupture(const fs::path &directory, const Earthquake &quake) {
  const size_t count = quake.patches.size();
  const double *truth = quake.truth.data();
  const std::vector<double> onsets =
      quake.waveforms.fault.onsets({truth + 2 * count, truth + 3 * count});
  std::vector<double> shapes, rupture;
  for (size_t k = 0; k < count; ++k) {
    const Patch &patch = quake.patches[k];
    shapes.insert(shapes.end(), {patch.centre.along, patch.centre.down, patch.length, patch.width});
    rupture.insert(rupture.end(), {truth[k], truth[count + k], truth[2 * count + k], onsets[k]});
  }
  write(directory / "patches.txt",
        "# The centre along strike and down dip, the length and the width (km)\n" +
            table(shapes, 4));
  write(directory / "true_rupture.txt",
        "# Slip (m), rise time (s), rupture velocity (km/s) and onset (s)\n" + table(rupture, 4));
}

void write_observations(const fs::path &directory, const Earthquake &quake) {
  write(directory / "gnss_green.txt",
        "# Static displacement for unit slip.\n" +
            (origin_of_green + table(quake.gnss.green, quake.patches.size())));
  write(directory / "gnss_data.txt", table(quake.gnss.data, 1));
  write(directory / "gnss_sigma.txt", table(quake.gnss.sigma, 1));

  const Waveforms &waveforms = quake.waveforms;
  const size_t channels = waveforms.model().channels;
  std::vector<double> frequencies = waveforms.omega;
  for (double &value : frequencies)
    value /= 2 * M_PI;
  write(directory / "frequencies.txt", table(frequencies, 1));
  write(directory / "waveform_green.txt",
        "# A row for each frequency and patch; a real and an imaginary column for each channel.\n" +
            (origin_of_green + table(waveforms.green, channels)));
  write(directory / "waveform_data.txt",
        "# Spectra of ground velocity (m), a row for each frequency\n" +
            table(waveforms.data, channels));
}

std::string slip_block(size_t count) {
  std::ostringstream text;
  text << "[[parameters]]\nname = \"slip\"\ncount = " << count
       << "\nprior = { type = \"uniform\", low = 0, high = " << greatest_slip << " }\n\n";
  return text.str();
}

// Writes the prior's covariance too.
std::string smooth_block(const fs::path &directory, const std::string &name, SmoothPrior prior,
                         const std::vector<Patch> &patches) {
  const std::string file = name + "_prior.txt";
  write(directory / file, table(covariance(prior, patches), patches.size()));
  std::ostringstream text;
  text << "[[parameters]]\nname = \"" << name << "\"\ncount = " << patches.size()
       << "\nprior = { type = \"multivariate_normal\", mean = " << prior.mean << ", covariance = \""
       << file << "\", low = " << prior.low << " }\n\n";
  return text.str();
}

std::string waveform_table(const Earthquake &quake) {
  std::ostringstream text;
  text.precision(12);
  text << R"([[datasets]]
name = "waveforms"
type = "plugin"
library = "kinematic-slip.so"
patches = "patches.txt"
frequencies = "frequencies.txt"
green = "waveform_green.txt"
data = "waveform_data.txt"
)";
  text << "sigma = " << 1 / std::sqrt(quake.waveforms.weight[0]) << "\nhypocentre = ["
       << quake.hypocentre.along << ", " << quake.hypocentre.down
       << "]\nspacing = " << quake.spacing << "\n\n";
  return text.str();
}

void write_problems(const fs::path &directory, const Earthquake &quake) {
  const std::string slip = slip_block(quake.patches.size());
  const std::string gnss = R"([[datasets]]
name = "gnss"
parameters = ["slip"]
green = "gnss_green.txt"
data = "gnss_data.txt"
sigma = "gnss_sigma.txt"

)";
  const std::string sampler = "[sampler]\nreplicates = 2\n";
  const std::string joint =
      slip + smooth_block(directory, "rise_time", rise_time_prior, quake.patches) +
      smooth_block(directory, "rupture_velocity", velocity_prior, quake.patches) + gnss +
      waveform_table(quake);
  write(directory / "static.toml", slip + gnss + sampler);
  write(directory / "kinematic.toml", joint + "[cascade]\nfrom = \"static.nc\"\n\n" + sampler);
  write(directory / "direct.toml", joint + sampler);
}

// -1 unless the text is a whole number.
long parse_count(const char *text) {
  char *end = nullptr;
  const long count = std::strtol(text, &end, 10);
  return end != text && *end == '\0' ? count : -1;
}

} // namespace

int main(int argc, char **argv) {
  const long patches = argc > 2 ? parse_count(argv[2]) : 72;
  if (argc < 2 || argc > 3 || argv[1][0] == '-' || patches < 1 || patches > 1000) {
    std::fputs(usage, stderr);
    return 2;
  }
  try {
    const fs::path directory = argv[1];
    fs::create_directories(directory);
    const Earthquake quake = make_earthquake(static_cast<int>(patches));
    write_rupture(directory, quake);
    write_observations(directory, quake);
    write_problems(directory, quake);
    const Model model = quake.waveforms.model();
    std::printf("Wrote static.toml, kinematic.toml and direct.toml in %s: %ld patches, %zu GNSS "
                "offsets, %d channels at %d frequencies.\n",
                argv[1], patches, quake.gnss.data.size(), model.channels, model.frequencies);
    return 0;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "kinematic-slip: %s\n", error.what());
    return 2;
  }
}
