! Every model here is the same: data = matmul(green, x) + noise with sd 1, under x ~ N(0, I).
module test_models
  use graft
  use checks
  implicit none

  real(dp), parameter :: green(3, 2) = reshape(real([1, 0, 1, 2, 1, 0], dp), [3, 2])
  real(dp), parameter :: observed(3) = [4, 1, 0], pi = acos(-1.0_dp)
  ! The precision is I + green' green = [3 2; 2 6], and green' data = [4 9].
  real(dp), parameter :: means(2) = [6, 19] / 14.0_dp, sds(2) = sqrt([6, 3] / 14.0_dp)
  real(dp), parameter :: log_evidence = &
    -(3 * log(2 * pi) + log(14.0_dp) + 17 - 4 * means(1) - 9 * means(2)) / 2

  type, extends(graft_differentiable_likelihood) :: fit
    real(dp), allocatable :: data(:)
  contains
    procedure :: log_likelihood => fit_log_likelihood
    procedure :: gradient => fit_gradient
    final :: count_release
  end type

  type, extends(graft_likelihood) :: constant
    real(dp) :: level
  contains
    procedure :: log_likelihood => constant_log_likelihood
  end type

  integer :: releases = 0

contains

  pure function residual(data, x)
    real(dp), intent(in) :: data(3), x(2)
    real(dp) :: residual(3)
    residual = data - matmul(green, x)
  end function

  pure real(dp) function score(data, x)
    real(dp), intent(in) :: data(3), x(2)
    score = -(3 * log(2 * pi) + sum(residual(data, x)**2)) / 2
  end function

  real(dp) function plain_log_likelihood(x)
    real(dp), intent(in) :: x(:)
    plain_log_likelihood = score(observed, x)
  end function

  subroutine plain_gradient(x, gradient)
    real(dp), intent(in) :: x(:)
    real(dp), intent(out) :: gradient(:)
    gradient = sum(spread(residual(observed, x), 2, 2) * green, 1)
  end subroutine

  real(dp) function fit_log_likelihood(self, x)
    class(fit), intent(in) :: self
    real(dp), intent(in) :: x(:)
    fit_log_likelihood = score(self%data, x)
  end function

  subroutine fit_gradient(self, x, gradient)
    class(fit), intent(in) :: self
    real(dp), intent(in) :: x(:)
    real(dp), intent(out) :: gradient(:)
    gradient = sum(spread(residual(self%data, x), 2, 2) * green, 1)
  end subroutine

  subroutine count_release(self)
    type(fit), intent(inout) :: self
    if (allocated(self%data)) releases = releases + 1
  end subroutine

  real(dp) function constant_log_likelihood(self, x)
    class(constant), intent(in) :: self
    real(dp), intent(in) :: x(:)
    constant_log_likelihood = self%level + 0 * size(x)
  end function

  logical function stop_in_second(progress)
    type(graft_progress), intent(in) :: progress
    stop_in_second = progress%replicate == 2 .and. progress%stage == 1 .and. progress%stage_is_done
  end function
end module

program sampler_test
  use graft
  use checks
  use test_models
  implicit none

  integer, parameter :: population = 8192
  real(dp), parameter :: ones(3) = 1, identity(3, 3) = reshape([1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 3])
  type(graft_model) :: model
  type(graft_prior) :: prior
  type(graft_sampler) :: sampler

  call expect_ok(graft_prior_alloc(prior))
  call expect_ok(graft_prior_add_normal(prior, 2, mean=0.0_dp, sd=1.0_dp))

  call expect_ok(graft_model_alloc_linear(model, green, observed, sd=ones))
  call check_posterior("with sds", "gibbs")
  call expect_ok(graft_model_alloc_linear(model, green, observed, covariance=identity))
  call check_posterior("with a covariance", "gibbs")
  call expect_ok(graft_model_alloc_function(model, plain_log_likelihood, 2))
  call check_posterior("a function", "pcn")
  call expect_ok(graft_model_alloc_function(model, plain_log_likelihood, 2, plain_gradient, .true.))
  call check_posterior("a function with a gradient", "hmc")
  call copies_an_object()
  call joins_data_sets()
  call samples_in_one_call()
  call takes_options()
  call draws_from_each_prior()
  call doubts_a_flat_likelihood()
  call names_faults_in_models()
  call names_faults_in_runs()
  call graft_prior_free(prior)
  call report()

contains

  subroutine samples_in_one_call()
    type(graft_result) :: result, both
    type(graft_model) :: far, joint
    type(graft_parameter_summary) :: second
    type(graft_fit_summary) :: misfit
    real(dp) :: store(3, 2048), mean(3), sd(3)
    call expect_ok(graft_model_alloc_linear(model, green, observed, sd=ones))
    call expect_ok(graft_sample(result, model, prior, samples=1024, replicates=2))
    call expect_ok(graft_result_test(result))
    call expect("the result's counts", all([graft_result_replicates(result), &
      graft_result_size(result), graft_result_parameters(result), graft_result_datasets(result), &
      graft_result_warnings(result)] == [2, 2048, 2, 1, 0]))
    call expect("the result's move", graft_result_move(result) == "gibbs")
    call expect_near("the result's evidence", [graft_result_log_evidence(result)], [log_evidence], &
      4 * graft_result_log_evidence_error(result))
    call expect_near("R-hat and the last beta", [graft_result_r_hat(result), graft_result_stage( &
      result, 2, graft_result_stages(result, 2), GRAFT_STAGE_BETA)], ones(:2), 0.01_dp)
    call expect_ok(graft_result_samples(result, store(1:3:2, :), store(2, :)))
    call expect_ok(graft_result_parameter(result, 2, second))
    call expect_near("a summary", [second%mean, second%median, second%sd], &
      [means(2), means(2), sds(2)], 0.05_dp)
    call expect_near("the result's samples", [sum(store(3, :)) / 2048, store(2, 2048)], &
      [second%mean, score(observed, store(1:3:2, 2048))], 1e-10_dp)
    call expect_ok(graft_result_predictions(result, 1, mean, sd))
    call expect_near("the predictions", [mean, sd(3)], [matmul(green, means), sds(1)], 0.1_dp)
    call expect_ok(graft_result_fit(result, 1, misfit))
    call expect_near("the fit", [misfit%chi_squared_per_datum], &
      [sum(residual(observed, means)**2) / 3], 0.05_dp)
    call expect_error(graft_result_parameter(result, 3, second), GRAFT_INVALID_ARGUMENT, &
      "no parameter 3 among 2")
    call expect_error(graft_result_samples(result, store), GRAFT_SHAPE_MISMATCH, "(2, 2048)")

    call expect_ok(graft_model_alloc_linear(far, 0 * green, 9 * ones, sd=ones))
    call expect_ok(graft_model_alloc_joint(joint, 2))
    call expect_ok(graft_model_add(joint, far))
    call expect_ok(graft_model_add(joint, model))
    call expect_ok(graft_sample(both, joint, prior, samples=1024, earlier=result, datasets=[2]))
    call expect_near("a cascade's evidence", [graft_result_log_evidence(both)], &
      [log_evidence - 3 * (81 + log(2 * pi)) / 2], 0.2_dp)
    call expect(trim(graft_result_warning(both, 1)), &
      index(graft_result_warning(both, 1), "data set 1 is fitted poorly") == 1)
    call graft_result_free(both)
    call graft_result_free(result)

    call expect_error(graft_sample(result, model, prior, samples=256, replicates=3, &
      progress=stop_in_second), GRAFT_INCOMPLETE, "after 1 of 3 replicates")
    call expect("a stopped run's replicates", graft_result_replicates(result) == 1)
    call graft_result_free(result)
    call graft_model_free(joint)
    call graft_model_free(far)
    call graft_model_free(model)
  end subroutine

  ! Frees the model before the run.
  subroutine check_posterior(name, move)
    character(len=*), intent(in) :: name, move
    real(dp), allocatable :: store(:, :)
    real(dp) :: mean(2), sd(2), evidence
    integer :: j
    call expect_ok(graft_sampler_alloc(sampler, model, prior))
    call graft_model_free(model)
    call expect_ok(graft_sampler_run(sampler))
    call expect(name // " moves by " // graft_sampler_move(sampler), &
      graft_sampler_move(sampler) == move)
    allocate (store(3, population))
    call expect_ok(graft_sampler_samples(sampler, store(1:3:2, :), store(2, :)))
    call expect_ok(graft_sampler_log_evidence(sampler, evidence))
    call graft_sampler_free(sampler)

    mean = sum(store(1:3:2, :), 2) / population
    call expect_near(name // ": means", mean / sds, means / sds, 0.06_dp)
    sd = sqrt(sum(store(1:3:2, :)**2, 2) / population - mean**2)
    call expect_near(name // ": sds", sd / sds, ones(:2), 0.06_dp)
    call expect_near(name // ": evidence", [evidence], [log_evidence], 0.1_dp)
    call expect_near(name // ": likelihoods", store(2, :), &
      [(plain_log_likelihood(store(1:3:2, j)), j = 1, population)], 1e-8_dp)
  end subroutine

  subroutine copies_an_object()
    type(fit) :: likelihood
    allocate (likelihood%data, source=observed)
    call expect_ok(graft_model_alloc(model, likelihood, 2, thread_safe=.true.))
    deallocate (likelihood%data)
    releases = 0
    call check_posterior("an object", "hmc")
    call expect("the copy is released once", releases == 1)
  end subroutine

  subroutine joins_data_sets()
    type(graft_model) :: part
    call expect_ok(graft_model_alloc_joint(model, 2))
    call expect_ok(graft_model_alloc_linear(part, green(:1, :), observed(:1), ones(:1)))
    call expect_ok(graft_model_add(model, part))
    call graft_model_free(part)
    call expect_ok(graft_model_alloc_linear(part, green(2:, 2:1:-1), observed(2:), ones(2:)))
    call expect_error(graft_model_add(model, part, [1]), GRAFT_SHAPE_MISMATCH, &
      "parameters has the shape (1), expected (2)")
    call expect_error(graft_model_add(model, part, [0, 1]), GRAFT_INVALID_ARGUMENT, &
      "an entry of parameters is 0, expected at least 1")
    call expect_error(graft_model_add(model, part, [1, 3]), GRAFT_INVALID_ARGUMENT, &
      "there is no parameter 3 among 2")
    call expect_ok(graft_model_add(model, part, [2, 1]))
    call graft_model_free(part)
    call expect_error(graft_model_set_noise_scale(model, 3, 1), GRAFT_INVALID_ARGUMENT, &
      "there is no data set 3 among 2")
    call check_posterior("a joint model", "gibbs")

    call expect_ok(graft_model_alloc_linear(model, green, observed, ones))
    call expect_ok(graft_model_set_noise_scale(model, dataset=1, parameter=2))
    call expect_error(graft_sampler_alloc(sampler, model, prior), GRAFT_INVALID_ARGUMENT, &
      "rules out negative values: parameter 2")
    call graft_model_free(model)
  end subroutine

  real(dp) function first_draw(seed, replicate)
    integer, intent(in) :: seed, replicate
    real(dp) :: samples(2, 16)
    call expect_ok(graft_sampler_alloc(sampler, model, prior, 16, seed, replicate))
    call expect_ok(graft_sampler_samples(sampler, samples))
    call graft_sampler_free(sampler)
    first_draw = samples(1, 1)
  end function

  subroutine takes_options()
    character(len=8) :: device
    real(dp) :: draws(4), betas(3), evidence
    call expect_ok(graft_model_alloc_linear(model, green, observed, ones / 100))
    draws(1) = first_draw(5, 0)
    draws(2) = first_draw(5, 0)
    draws(3) = first_draw(6, 0)
    draws(4) = first_draw(5, 1)
    call expect("seeds and replicates", all(abs(draws(2:) - draws(1)) > 0 .eqv. [0, 1, 1] == 1))

    call expect_ok(graft_sampler_alloc(sampler, model, prior, samples=300, move="metropolis  ", &
      steps=3, max_stages=2))
    call expect("the size", graft_sampler_size(sampler) == 300)
    call get_environment_variable("GRAFT_DEVICE", device)
    if (device == "cpu" .or. device == "gpu") &
      call expect("the device", graft_sampler_device(sampler) == device)
    call expect_ok(graft_sampler_iterate(sampler))
    call expect("not done after one stage", .not. graft_sampler_done(sampler))
    call expect_error(graft_sampler_log_evidence(sampler, evidence), GRAFT_INCOMPLETE, "beta is")
    call expect_error(graft_sampler_run(sampler), GRAFT_NOT_CONVERGED, "raise")
    call expect("two stages", graft_sampler_stages(sampler) == 2)
    betas = graft_sampler_stage(sampler, [0, 1, 2], GRAFT_STAGE_BETA)
    call expect("stages count from 1", all(betas > 0 .eqv. [0, 1, 1] == 1) .and. betas(2) < 1)
    call expect_near("the steps", [graft_sampler_stage(sampler, 1, GRAFT_STAGE_STEPS), betas(3)], &
      [3.0_dp, 1.0_dp], 0.0_dp)
    call graft_sampler_free(sampler)

    call expect_ok(graft_sampler_alloc(sampler, model, prior, 300, move="metropolis", max_steps=2))
    call expect_ok(graft_sampler_iterate(sampler))
    call expect("max_steps", graft_sampler_stage(sampler, 1, GRAFT_STAGE_STEPS) < 3)
    call graft_sampler_free(sampler)
    call graft_model_free(model)
  end subroutine

  ! The first population is the prior's. Half of each parameter lies below its median.
  subroutine draws_from_each_prior()
    real(dp), parameter :: half_normal = 0.67449_dp, medians(*) = [3.0_dp, 1.5_dp, 10.0_dp, &
      1 + 2 * half_normal, exp(1.0_dp), -2 * log(2.0_dp), 7.0_dp, -4.0_dp, 4 + 3 * half_normal, &
      1 + 3 * log(2.0_dp)]
    type(graft_prior) :: blocks
    real(dp), allocatable :: samples(:, :)
    call expect_ok(graft_prior_alloc(blocks))
    call expect_ok(graft_prior_add_normal(blocks, 1, 3.0_dp, 0.5_dp))
    call expect_ok(graft_prior_add_uniform(blocks, 1, 1.0_dp, 2.0_dp))
    call expect_ok(graft_prior_add_log_uniform(blocks, 1, 1.0_dp, 100.0_dp))
    call expect_ok(graft_prior_add_truncated_normal(blocks, 1, 1.0_dp, 2.0_dp, low=1.0_dp))
    call expect_ok(graft_prior_add_lognormal(blocks, 1, 1.0_dp, 0.3_dp))
    call expect_ok(graft_prior_add_laplace(blocks, 1, 0.0_dp, 2.0_dp, high=0.0_dp))
    call expect_ok(graft_prior_add_cauchy(blocks, 1, 5.0_dp, 2.0_dp, low=5.0_dp))
    call expect_ok(graft_prior_add_multivariate_normal(blocks, [-4.0_dp, 4.0_dp], &
      9 * identity(:2, :2), low=[-100.0_dp, 4.0_dp]))
    call expect_ok(graft_prior_add(blocks, 1, "laplace  ", [1.0_dp, 3.0_dp], low=1.0_dp))
    call expect_ok(graft_model_alloc(model, constant(0.0_dp), size(medians)))
    call expect_ok(graft_sampler_alloc(sampler, model, blocks))
    allocate (samples(size(medians), population))
    call expect_ok(graft_sampler_samples(sampler, samples))
    call expect_near("shares below the medians", &
      count(samples < spread(medians, 2, population), 2) / real(population, dp), &
      spread(0.5_dp, 1, size(medians)), 0.025_dp)

    call expect_error(graft_prior_add_normal(blocks, -1, 0.0_dp, 1.0_dp), GRAFT_INVALID_ARGUMENT, &
      "count is -1, expected at least 1")
    call expect_error(graft_prior_add(blocks, 1, "laplace", [1.0_dp]), GRAFT_INVALID_ARGUMENT, &
      "takes the values location, scale, but was given 1")
    call expect_error(graft_prior_add_multivariate_normal(blocks, ones, identity, high=ones(:2)), &
      GRAFT_SHAPE_MISMATCH, "high has 2 entries, expected 3")
    call graft_sampler_free(sampler)
    call graft_model_free(model)
    call graft_prior_free(blocks)
    call graft_prior_free(blocks)
  end subroutine

  subroutine names_faults_in_models()
    real(dp) :: spoilt(3, 3)
    call expect_error(graft_model_alloc_linear(model, green, observed, identity(:, :2)), &
      GRAFT_SHAPE_MISMATCH, "covariance is 3 x 2, expected 3 x 3")
    call expect_error(graft_model_alloc_linear(model, green, observed, [1.0_dp, 1.0_dp, 0.0_dp]), &
      GRAFT_NOT_POSITIVE_DEFINITE, "sd is not positive in row 3")
    spoilt = identity
    spoilt(1, 3) = 0.5_dp
    call expect_error(graft_model_alloc_linear(model, green, observed, spoilt), &
      GRAFT_NOT_POSITIVE_DEFINITE, "(3, 1)")
    call expect("both entries", index(graft_last_error(), "(1, 3)") > 0)
    spoilt(3, 2) = not_a_number()
    call expect_error(graft_model_alloc_linear(model, spoilt(:, :2), observed, ones), &
      GRAFT_NOT_FINITE, "green is NaN in row 3, column 2")
    call expect_error(graft_model_alloc_function(model, plain_log_likelihood, -2), &
      GRAFT_INVALID_ARGUMENT, "parameters is -2")
  end subroutine

  subroutine doubts_a_flat_likelihood()
    call expect_ok(graft_model_alloc(model, constant(-huge(1.0_dp)), 2))
    call expect_ok(graft_sampler_alloc(sampler, model, prior, samples=256))
    call expect_error(graft_sampler_run(sampler), GRAFT_NOT_CONVERGED, "the same likelihood")
    call graft_sampler_free(sampler)
    call expect_ok(graft_sampler_alloc(sampler, model, prior, samples=256, prior_only=.true.))
    call expect_ok(graft_sampler_run(sampler))
    call graft_sampler_free(sampler)
    call graft_model_free(model)
  end subroutine

  subroutine names_faults_in_runs()
    real(dp) :: samples(16, 2)
    integer :: status
    call expect_error(graft_sampler_alloc(sampler, model, prior), GRAFT_INVALID_ARGUMENT, "model")
    call expect_error(graft_sampler_run(sampler), GRAFT_INVALID_ARGUMENT, "sampler")
    call expect_error(graft_sampler_samples(sampler, samples), GRAFT_INVALID_ARGUMENT, "sampler")
    call expect_ok(graft_model_alloc(model, constant(0.0_dp), 2))
    call expect_error(graft_sampler_alloc(sampler, model, prior, samples=-5, steps=1), &
      GRAFT_INVALID_ARGUMENT, "samples is -5, expected at least 2")
    call expect_error(graft_sampler_alloc(sampler, model, prior, move="leap"), &
      GRAFT_INVALID_ARGUMENT, "leap")
    call expect_ok(graft_sampler_alloc(sampler, model, prior, samples=16))
    call expect_error(graft_sampler_samples(sampler, samples), GRAFT_SHAPE_MISMATCH, &
      "samples has the shape (16, 2), expected (2, 16)")
    call expect_error(graft_sampler_samples(sampler, log_likelihood=samples(1, :)), &
      GRAFT_SHAPE_MISMATCH, "log_likelihood has the shape (2), expected (16)")
    call graft_sampler_free(sampler)
    call graft_model_free(model)

    call expect_ok(graft_model_alloc(model, constant(not_a_number()), 2))
    status = graft_sampler_alloc(sampler, model, prior, samples=64)
    if (status == GRAFT_SUCCESS) status = graft_sampler_run(sampler)
    call expect_error(status, GRAFT_NUMERICAL_FAILURE, "likelihood")
    call graft_sampler_free(sampler)
    call graft_model_free(model)
  end subroutine
end program
