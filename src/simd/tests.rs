//! Every back end against plain `f32`, on the values where instruction sets like to differ.

use super::*;

const VALUES: [f32; MAX_WIDTH] = {
    let (inf, nan) = (f32::INFINITY, f32::NAN);
    [0.0, -0.0, 1.0, -1.0, 0.1, 3.0, -7.25, 1e-40, -1e-30, 3e38, -3e38, inf, -inf, nan, 2.0, 1e9]
};

fn formulas<R: Real>(a: R, b: R) -> [R; 8] {
    let pick = a.select_less(b, R::splat(1.0), b);
    [a + b, a - b, a * b, a / b, a.sqrt(), a.flip_sign(b), pick, lerp(a, b, R::splat(0.3))]
}

fn on_every_backend<K: Kernel<Output = ()> + Copy>(kernel: K) {
    for backend in Backend::available() {
        Simd::new(backend).unwrap().run(kernel);
    }
}

#[test]
fn arithmetic_and_comparisons_match_scalars() {
    #[derive(Clone, Copy)]
    struct Compare;
    impl Kernel for Compare {
        type Output = ();
        fn run<L: Lanes>(self) {
            for (values, b) in VALUES.chunks(L::WIDTH).flat_map(|a| VALUES.map(|b| (a, b))) {
                let (wide_a, wide_b) = (L::load(values), L::splat(b));
                for (lane, &a) in values.iter().enumerate() {
                    for (got, want) in formulas(wide_a, wide_b).iter().zip(formulas(a, b)) {
                        let got = got.lanes()[lane];
                        assert!(got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan());
                    }
                    assert_eq!(wide_a.less_bits(wide_b) >> lane & 1 == 1, a < b);
                    assert_eq!(wide_a.less_equal_bits(wide_b) >> lane & 1 == 1, a <= b);
                    let chosen = wide_a.select_less_equal(wide_b, L::splat(1.0), L::splat(0.0));
                    assert_eq!(chosen.lanes()[lane] == 1.0, a <= b);
                }
            }
        }
    }
    on_every_backend(Compare);
}

#[test]
fn transposing_puts_each_lanes_quad_at_its_index() {
    #[derive(Clone, Copy)]
    struct Transpose;
    impl Kernel for Transpose {
        type Output = ();
        fn run<L: Lanes>(self) {
            let quad = |lane: usize| [0, 1, 2, 3].map(|component| (lane * 4 + component) as f32);
            let components = [0, 1, 2, 3].map(|component| {
                L::from_quads(|q| [0, 1, 2, 3].map(|lane| quad(q * 4 + lane)[component]))
            });
            let transposed = L::transpose_quads(components);
            let quads: &[Quad] = bytemuck::cast_slice(&transposed);
            for lane in 0..L::WIDTH {
                assert_eq!(quads[L::quad_index(lane)], quad(lane));
            }
        }
    }
    on_every_backend(Transpose);
}

#[test]
fn triples_are_stored_lane_after_lane() {
    #[derive(Clone, Copy)]
    struct Store;
    impl Kernel for Store {
        type Output = ();
        fn run<L: Lanes>(self) {
            let components = [0, 1, 2].map(|component| {
                L::from_quads(|q| [0, 1, 2, 3].map(|lane| ((q * 4 + lane) * 3 + component) as f32))
            });
            let mut values = vec![-1.0; 3 * L::WIDTH];
            L::store_triples(components, &mut values);
            assert_eq!(values, Vec::from_iter((0..3 * L::WIDTH).map(|at| at as f32)));
        }
    }
    on_every_backend(Store);
}

#[test]
fn masked_bits_convert_as_signed_integers() {
    #[derive(Clone, Copy)]
    struct Convert;
    impl Kernel for Convert {
        type Output = ();
        fn run<L: Lanes>(self) {
            for mask in [0, 1, 0x00ff_ffff, 0x0003_ff00, 0xfff0_0000, u32::MAX] {
                let masks = L::load(bytemuck::cast_slice(&[mask; MAX_WIDTH]));
                for values in VALUES.chunks(L::WIDTH) {
                    let want = values.iter().map(|v| (v.to_bits() & mask).cast_signed() as f32);
                    assert_eq!(L::load(values).masked_integer(masks).lanes(), Vec::from_iter(want));
                }
            }
        }
    }
    on_every_backend(Convert);
}

#[test]
fn streamed_vectors_arrive() {
    #[derive(Clone, Copy)]
    struct Stream;
    impl Kernel for Stream {
        type Output = ();
        fn run<L: Lanes>(self) {
            let mut memory = AlignedVec::default();
            let slot = &mut memory.view_mut::<L>(2)[1];
            streaming(|streamer| streamer.write(slot, L::splat(5.0)));
            let floats = memory.view_mut::<f32>(2 * L::WIDTH);
            assert_eq!(floats, [vec![0.0; L::WIDTH], vec![5.0; L::WIDTH]].concat());
        }
    }
    on_every_backend(Stream);
}
