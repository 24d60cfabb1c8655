//===- WeightStoreTest.cpp - Constants named by their content -------------===//

#include "itc/Support/WeightStore.h"

#include "Testing.h"

using namespace itc;
using namespace itc::test;

namespace {
class Weights : public InFolder {
protected:
  Tensor fetch() { return store.get(name, weight.type(), weight.shape()); }

  void moveToDisk() {
    store.setFolder(folder / "weights");
    store.save({name});
    store.retain({});
  }

  WeightStore store;
  const Tensor weight = counting(ElementType::F32, {4, 6});
  const std::string name = store.add(weight);
};
} // namespace

TEST_F(Weights, NamesDependOnlyOnTheBytes) {
  EXPECT_EQ(store.add(counting(ElementType::F32, {24})), name);
  EXPECT_NE(store.add(counting(ElementType::I32, {4, 6})), name);
  EXPECT_THAT([&] { store.get(name, ElementType::F32, {25}); }, failsWith("needs 100"));
}

TEST_F(Weights, ATensorOutlivesItsEntry) {
  Tensor fetched = fetch();
  store.retain({});
  EXPECT_TRUE(identical(fetched, weight));
  EXPECT_THAT([&] { fetch(); }, failsWith("is in no store"));
}

TEST_F(Weights, ComeBackFromTheFolder) {
  moveToDisk();
  EXPECT_TRUE(identical(fetch(), weight));
}

TEST_F(Weights, DamageIsNoticed) {
  moveToDisk();
  sys::writeFile(folder / "weights" / name, Bytes(weight.bytes().size()));
  EXPECT_THAT([&] { fetch(); }, failsWith("is damaged"));
}
