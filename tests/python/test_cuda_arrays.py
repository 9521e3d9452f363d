"""Arrays in device memory, through a stand-in for CuPy's that needs only CUDA's runtime."""

import ctypes
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import decomposition
from sklearn.base import clone

import lowdim

pytestmark = pytest.mark.skipif(os.environ.get("LOWDIM_TEST_DEVICE") != "cuda", reason="it needs a GPU")


@cache
def runtime():
    lowdim.StandardScaler(device="cuda").fit([[0], [1]])  # which loads it
    with open("/proc/self/maps") as maps:  # noqa: PTH123
        return ctypes.CDLL(next(line.split()[-1] for line in maps if "libcudart" in line))


def copy(target, source):
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in (target, source)]
    assert runtime().cudaMemcpy(*pointers, ctypes.c_size_t(source.nbytes), 4) == 0  # cudaMemcpyDefault


def current_gpu():
    index = ctypes.c_int()
    assert runtime().cudaGetDevice(ctypes.byref(index)) == 0
    return index.value


class Gpu:
    def __init__(self, index):
        self.index = index

    def __enter__(self):
        self.before = current_gpu()
        assert runtime().cudaSetDevice(self.index) == 0

    def __exit__(self, *error):
        runtime().cudaSetDevice(self.before)


class CudaArray:
    """`view` is a NumPy array over device memory, which nothing on the host reads."""

    def __init__(self, shape, dtype):
        self.pointer, size = ctypes.c_void_p(), int(np.prod(shape)) * np.dtype(dtype).itemsize
        assert runtime().cudaMalloc(ctypes.byref(self.pointer), ctypes.c_size_t(size)) == 0
        self.view = np.frombuffer((ctypes.c_char * size).from_address(self.pointer.value), dtype).reshape(shape)
        self.shape, self.dtype = self.view.shape, self.view.dtype
        self.streams, self.device = [], Gpu(current_gpu())

    def __del__(self):
        runtime().cudaFree(self.pointer)

    def __array_function__(self, function, types, arguments, keywords):
        return CudaArray(keywords["shape"], keywords["dtype"]) if function is np.empty_like else NotImplemented

    def __dlpack_device__(self):
        return 2, self.device.index

    def __dlpack__(self, stream=None):
        assert current_gpu() == self.device.index
        self.streams.append(stream)
        capsule = self.view.__dlpack__()
        address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = address_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_int32.from_address(tensor + 8).value = 2  # its device's type follows its data pointer
        return capsule

    def get(self):
        host = np.empty(self.shape, self.view.dtype)
        copy(host, self.view)
        return host


def upload(host):
    array = CudaArray(host.shape, host.dtype)
    copy(array.view, host)
    return array


class CudaSparse:
    """As much of CuPy's sparse matrices as lowdim uses."""

    def __init__(self, host):
        self.data, self.indices, self.indptr = map(upload, (host.data, host.indices, host.indptr))
        self.shape, self.dtype, self.format, self.nnz = host.shape, host.dtype, host.format, host.nnz

    def tocsr(self):
        return self


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_a_sparse_matrix_on_the_gpu_gives_scores_there(form):
    x = sparse.random_array((60, 20), density=0.2, format=form, rng=0)
    scores = lowdim.PCA(3).fit_transform(CudaSparse(x))
    assert_allclose(scores.get(), decomposition.PCA(3).fit_transform(x.toarray()), atol=1e-10)


@pytest.mark.parametrize(
    "estimator",
    [
        lowdim.StandardScaler(),
        lowdim.PCA(3),
        lowdim.IncrementalPCA(3),
        lowdim.SparseRandomProjection(3, random_state=0),
        lowdim.LocallyLinearEmbedding(n_neighbors=12),
    ],
)
def test_a_cuda_array_stays_on_its_gpu(x, estimator):
    rows = upload(x)
    scores = clone(estimator).fit_transform(rows)
    assert_allclose(scores.get(), clone(estimator).set_params(device="cpu").fit_transform(x), atol=1e-6)
    assert set(rows.streams) == set(scores.streams) == {1}


simulated = pytest.mark.skipif("GPUSIM" not in os.environ, reason="it needs the simulator")


@pytest.mark.skipif(int(os.environ.get("GPUSIM_DEVICES", "1")) < 2, reason="it needs two GPUs")
def test_an_array_may_be_on_a_gpu_that_is_not_current(x):
    with Gpu(1):
        rows = upload(x)
    for device in ("auto", "cuda", "cuda:all"):
        scores = lowdim.PCA(3, device=device).fit_transform(rows)
        assert (scores.device.index, current_gpu()) == (1, 0)
        assert_allclose(scores.get(), lowdim.PCA(3, device="cpu").fit_transform(x), atol=1e-6)


def run_alone(folder, code, **settings):
    """Gives what a process of its own wrote to stderr, and the simulator's ledger."""
    ledger = folder / "ledger.json"
    start = "import numpy, lowdim; x = numpy.random.default_rng(0).normal(size=(4000, 10)); "
    environment = os.environ | settings | {"GPUSIM_LEDGER": str(ledger)}
    result = subprocess.run([sys.executable, "-c", start + code], env=environment, check=True, capture_output=True)
    return result.stderr.decode(), json.loads(ledger.read_text())


@simulated
def test_fit_transform_uploads_the_rows_once_to_the_gpus_that_it_names(tmp_path):
    _, ledger = run_alone(tmp_path, "lowdim.PCA(2, device='cuda:1,2').fit_transform(x)", GPUSIM_DEVICES="3")
    assert ledger["devices_with_context"] == [1, 2]
    assert 320_000 <= sum(count for key, count in ledger.items() if "host_to_device" in key) < 340_000


@simulated
def test_auto_says_why_it_takes_the_cpu_beside_a_gpu(tmp_path):
    large = "lowdim.PCA._fit_operations = lambda *_: 1e18; lowdim.PCA(2).fit_transform(x)"
    said, _ = run_alone(tmp_path, large, GPUSIM_OLD_DRIVER="1")
    assert "LowdimWarning: the CPU is used, since cuda:0 cannot be used" in said


def test_float32_scores_come_back(x):
    rows = upload(x.astype(np.float32))
    pca = lowdim.PCA().fit(rows)
    assert_allclose(pca.inverse_transform(pca.transform(rows)).get(), x, atol=1e-3)


@pytest.mark.parametrize("dtype", [np.uint8, np.float16])
def test_narrow_columns_on_the_gpu_are_read_where_they_lie(dtype):
    host = np.random.default_rng(0).integers(0, 200, (7, 90)).astype(dtype)
    rows = upload(host)
    rows.view, rows.shape = rows.view.T, (90, 7)
    expected = lowdim.PCA(3, device="cpu").fit_transform(host.T.astype(float))
    assert_allclose(lowdim.PCA(3).fit_transform(rows).get(), expected, atol=1e-8)


def test_what_cannot_be_done_is_named(x):
    with pytest.raises(ValueError, match="the data is on cuda:0"):
        lowdim.PCA(device="cpu").fit(upload(x))
    with pytest.raises(TypeError, match="float32 or float64"):
        lowdim.PCA().fit(upload(x.astype(int)))


def test_an_accumulator_has_a_gpu_context_of_its_own(x):
    one, other = (lowdim.IncrementalPCA(2, device="cuda").partial_fit(x) for _ in range(2))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda sums: [sums.partial_fit(x).components_ for _ in range(3)], [one, other]))
    assert_allclose(one.components_, lowdim.PCA(2, device="cpu").fit(x).components_, atol=1e-6)
    assert np.array_equal(one.components_, other.components_)
